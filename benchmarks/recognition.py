"""Iris codes beside open-iris's, from the same rendered eyes and exact geometry, on one thread.

open-iris pins NumPy 1.24, so it needs an environment of its own:

    python -m venv /tmp/open-iris && /tmp/open-iris/bin/pip install open-iris
    python benchmarks/recognition.py /tmp/open-iris/bin/python [SUBJECTS]
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.error_rates import Tally
from eyeset.eye.matcher import LogGabor
from eyeset.eye.regions import IRIS
from eyeset.eye.strip import strip_of
from eyeset.generators.render.step import Render

PROBE_SENSORS = ("nir-c", "nir-d", "nir-e", "nir-f")
CAPTURES = 2
PEER = Path(__file__).with_name("open_iris_peer.py")


def rendered(sensor, subjects, captures):
    render = Render(subjects=subjects, captures=captures, sensors=(sensor,), seed=11)
    return [render.make(number) for number in range(render.size())]


def by_open_iris(python, eyes, enrolled):
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "eyes.npz"), Path(folder, "scores.npz")
        np.savez(
            source,
            images=[eye.image for eye in eyes],
            is_iris=[eye.mask == IRIS for eye in eyes],
            circles=[eye.geometry.ring() for eye in eyes],
            pairs=[(p, g) for p in range(enrolled, len(eyes)) for g in range(enrolled)],
        )
        subprocess.run([python, PEER, source, target], check=True)
        return dict(np.load(target))


def timed(work):
    work()
    start = time.process_time()
    return work(), time.process_time() - start


def main(python, subjects=20):
    eyes = rendered("nir-a", int(subjects), 1)
    enrolled = len(eyes)
    eyes += [eye for name in PROBE_SENSORS for eye in rendered(name, int(subjects), CAPTURES)]
    peer = by_open_iris(python, eyes, enrolled)

    scores, matcher = {"open-iris": peer["scores"]}, LogGabor()
    for name, each in {"as in the paper": LogGabor(12, 0, False), "default": matcher}.items():
        codes, encoding = timed(
            lambda each=each: np.array([each.code(strip_of(eye, ROWS, COLUMNS)) for eye in eyes])
        )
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

    ours, theirs = encoding / len(eyes), peer["an_encode"]
    print(f"unwrap and encode: {1e3 * ours:.2f} ms, {1e3 * theirs:.0f} ms: {theirs / ours:.0f}x")
    as_many_shifts = matcher._replace(turn=peer["shifts"] // 2 * 360 / COLUMNS)
    found, matching = timed(lambda: as_many_shifts.distances(codes, codes))
    ours, theirs = matching / found.size, peer["a_pair"]
    print(
        f"Hamming, {peer['shifts']} shifts: {1 / ours:,.0f} and {1 / theirs:,.0f} pairs a second: "
        f"{theirs / ours:,.0f}x"
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main(*sys.argv[1:])
