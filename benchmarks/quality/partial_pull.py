"""The share of a dataset's bytes that a pull of one subject moves.

    python -m benchmarks.quality.partial_pull FOLDER

What it builds is kept in FOLDER, and used again.
"""

import os
import shutil
import statistics
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from eyeset.catalog.catalog import Catalog
from eyeset.catalog.pull import pull
from eyeset.pipeline.workspace import create


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def partial_pull(folder):
    sizes = {"full": "width: 640, height: 480", "half": "width: 320, height: 240"}
    if not (folder / "store").exists():
        create(Path())
        entries = (
            f"  {name}: {{use: render, subjects: 100, {size}}}\n" for name, size in sizes.items()
        )
        Path("params.yaml").write_text("source:\n" + "".join(entries))
        run("dvc", "remote", "add", "--default", "storage", folder / "store")
        run("dvc", "repro")
        run("git", "add", "--all")
        run("git", "commit", "--message", "Build")
        for name in sizes:
            run("eyeset", "release", name, "1.0.0")

    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for name, size in sizes.items():
        shares = []
        for subject in range(1, 101, 3):
            shutil.rmtree(folder / "cache", ignore_errors=True)
            pulled = pull(Catalog.at("."), name, where=f"subject = '{subject:03d}'")
            shares.append(pulled.bytes_fetched / pulled.release.size)
        print(
            f"one subject of 100, {size}, {pulled.release.size / 1e6:.0f} MB: "
            f"median {statistics.median(shares):.1%} of the bytes, most {max(shares):.1%}"
        )


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        partial_pull(folder)
