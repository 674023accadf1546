"""Error rates beside open-iris's, from the same rendered eyes and exact geometry.

Run: python -m benchmarks.quality.recognition [SUBJECTS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.bench import HOME, Bench
from benchmarks.speed.peers.contest import as_arrays
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.error_rates import Tally
from eyeset.eye.matcher import LogGabor
from eyeset.eye.strip import strip_of
from eyeset.generators.render.step import Render

PROBE_SENSORS = ("nir-c", "nir-d", "nir-e", "nir-f")
CAPTURES = 2


def rendered(sensor, subjects, captures):
    render = Render(subjects=subjects, captures=captures, sensors=(sensor,), seed=11)
    return [render.make(number) for number in range(render.size())]


def by_open_iris(eyes, enrolled):
    with TemporaryDirectory() as scratch:
        bench = Bench(HOME, Path(scratch))
        arrays = as_arrays(bench, eyes)
        return bench.program("with_open_iris.scores", arrays, enrolled, peer="open-iris").made[0]


def main(subjects=20):
    eyes = rendered("nir-a", int(subjects), 1)
    enrolled = len(eyes)
    eyes += [eye for name in PROBE_SENSORS for eye in rendered(name, int(subjects), CAPTURES)]
    scores = {"open-iris": by_open_iris(eyes, enrolled)}
    for name, each in {"as in the paper": LogGabor(12, 0, False), "default": LogGabor()}.items():
        codes = np.array([each.code(strip_of(eye, ROWS, COLUMNS)) for eye in eyes])
        scores[name] = each.distances(codes[enrolled:], codes[:enrolled])
    genuine = np.repeat(np.eye(enrolled, dtype=bool), CAPTURES, axis=0)
    print(f"For each sensor, {genuine.sum()} genuine and {(~genuine).sum():,} impostor pairs.")
    for name, found in scores.items():
        by_sensor = found.reshape(len(PROBE_SENSORS), -1, enrolled)
        tallies = [Tally.of(each[genuine], each[~genuine]) for each in by_sensor]
        cells = (
            f"{sensor} {tally.eer():6.2%} d' {tally.d_prime():.2f}"
            for sensor, tally in zip(PROBE_SENSORS, tallies, strict=True)
        )
        print(f"{name:16}", *cells, f"mean {np.mean([t.eer() for t in tallies]):.2%}", sep="  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
