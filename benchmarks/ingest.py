"""Time ingest beside Datumaro's import of the same files, and watch its memory as a source grows.

The files are rendered colour eyes: 640x480 JPEG images with RGB PNG masks.

Run: python benchmarks/ingest.py [--peer PYTHON_WITH_DATUMARO] [--count 2000] [--memory]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from eyeset.eye.picture import encode
from eyeset.eye.regions import COLOURS, REGIONS
from eyeset.generators.render.step import Render

DISTINCT = 40

# Each program times its own work, so that neither is charged for its imports.
TIMED = """
import sys, time
{imports}
wall, cpu = time.perf_counter(), time.process_time()
{work}
print(rows, time.perf_counter() - wall, time.process_time() - cpu)
"""
EYESET = TIMED.format(
    imports="from pathlib import Path\nfrom eyeset.layouts.ingest import Ingest",
    work="rows = Ingest(path=sys.argv[1]).run(Path(sys.argv[1] + '-out')).counts['masks']",
)
DATUMARO = TIMED.format(
    imports="import datumaro",
    work="items = datumaro.Dataset.import_from(sys.argv[1], 'common_semantic_segmentation')\n"
    "rows = sum(bool([mask.image for mask in item.annotations]) for item in items)",
)


def lay_out(folder, eyes, count):
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for number in range(count):
        image, mask = eyes[number % len(eyes)]
        (folder / f"images/{number:05}.jpg").write_bytes(image)
        (folder / f"masks/{number:05}.png").write_bytes(mask)
    names = ("background", *REGIONS)
    labels = {"label_map": dict(enumerate(names)), "segmentation_colors": COLOURS.tolist()}
    (folder / "dataset_meta.json").write_text(json.dumps(labels | {"background_label": "0"}))
    return folder


def measure(name, python, program, folder):
    start = time.perf_counter()
    with subprocess.Popen([python, "-c", program, folder], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    rows, wall, cpu = map(float, printed.split()[-3:])
    print(
        f"{name:9} {rows:6,.0f} images  {rows / wall:4.0f} a second  {wall:5.1f} s wall  "
        f"{cpu:5.1f} s CPU  {time.perf_counter() - start:5.1f} s with start-up  {peak:4.0f} MB peak"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has datumaro installed")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--memory", action="store_true", help="also ingest ten times as many")
    options = parser.parse_args()
    samples = map(Render(subjects=DISTINCT, captures=1, spectrum="colour").make, range(DISTINCT))
    eyes = [(sample.picture.data, encode(COLOURS[sample.mask])) for sample in samples]
    with TemporaryDirectory() as scratch:
        folder = lay_out(Path(scratch, "source"), eyes, options.count)
        measure("eyeset", sys.executable, EYESET, folder)
        if options.peer:
            measure("Datumaro", options.peer, DATUMARO, folder)
        if options.memory:
            larger = lay_out(Path(scratch, "larger"), eyes, 10 * options.count)
            measure("eyeset", sys.executable, EYESET, larger)


if __name__ == "__main__":
    main()
