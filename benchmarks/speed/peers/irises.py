"""Kernels of recognition: iris codes, Hamming distance and hallucination."""

from dataclasses import replace

import numpy as np

from benchmarks.speed.bench import Bench
from benchmarks.speed.case import agree
from benchmarks.speed.inputs import FEWEST, SMALL, VGA, Eyes, distinct
from benchmarks.speed.peers.contest import ROUNDS, Bout, Contest, as_arrays
from eyeset.eye.alignment import rolled, turns_to_any
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.hamming import distances
from eyeset.eye.matcher import LogGabor
from eyeset.eye.strip import Strip, strip_of
from eyeset.generators.sensor.method import Textures

_SHIFTS = LogGabor().max_shift  # each way
_SLOW_PAIRS = 1024  # as many as open-iris is given
_PATCH, _STRIDE, _ATOMS = 17, 4, 5


def masked_hamming(bench: Bench, eyes: Eyes) -> Bout:
    probes, gallery = _codes(bench, eyes)
    some = probes[: max(_SLOW_PAIRS // len(gallery), 1)]
    every, few = (bench.arrays(probes=each, gallery=gallery) for each in (probes, some))
    ours = bench.program("with_eyeset.hamming", every, _SHIFTS, rounds=3)
    theirs = bench.program("with_open_iris.hamming", few, _SHIFTS, peer="open-iris")
    equal = np.isclose(ours.made[0][:, : len(some)], theirs.made[0], atol=1e-6)
    found = agree(equal.mean(), 1, "of distances are equal")
    return Bout(ours, theirs, found, eyes.rows**2, equal.size)


def unmasked_hamming(bench: Bench, eyes: Eyes) -> Bout:
    """eyeset is timed with its masks, and checked without them."""
    probes, gallery = _codes(bench, eyes)
    arrays = bench.arrays(probes=probes, gallery=gallery)
    ours = bench.program("with_eyeset.hamming", arrays, _SHIFTS, rounds=2)
    theirs = bench.program("with_faiss.hamming", arrays, _SHIFTS, rounds=2, peer="faiss")
    probes[:, 1] = gallery[:, 1] = 255
    nearest = distances(probes[:100], gallery, _SHIFTS).min(axis=1)
    equal = np.isclose(nearest, theirs.made[0][0, :100], atol=1e-6)
    found = agree(equal.mean(), 1, "of nearest distances are equal, without masks")
    return Bout(ours, theirs, found, eyes.rows**2)


def encoding(bench: Bench, eyes: Eyes) -> Bout:
    """The filters differ, so the bits do. The codes must name the same eyes."""
    dataset = bench.inputs.open(eyes)
    ours = bench.program("with_eyeset.codes", dataset.path, rounds=ROUNDS)
    arrays = as_arrays(bench, list(dataset))
    theirs = bench.program("with_open_iris.codes", arrays, peer="open-iris")
    same = _nearest(*ours.made) == _nearest(*theirs.made)
    return Bout(ours, theirs, agree(same.mean(), 0.85, "of codes have the same nearest other"))


def hallucination(bench: Bench, eyes: Eyes) -> Bout:
    """Half the eyes are enrolled. The peer is spared turning the probes to fit them."""
    strips = Strip.stack(strip_of(eye, 30, 180) for eye in bench.inputs.open(eyes))
    textures, half = Textures.of(strips).values, eyes.rows // 2
    pairs = {"enrolled": textures[1:half:2], "gallery": textures[:half:2]}
    probes, sizes = textures[half:], (_PATCH, _STRIDE, _ATOMS)
    turns = turns_to_any(probes, pairs["enrolled"])
    as_given, turned = (bench.arrays(probes=p, **pairs) for p in (probes, rolled(probes, turns)))
    ours = bench.program("with_eyeset.hallucination", as_given, *sizes, rounds=ROUNDS)
    theirs = bench.program("with_scikit_learn.hallucination", turned, *sizes, peer="scikit-learn")
    close = np.isclose(ours.made[0][0], rolled(theirs.made[0][0], -turns), atol=0.02)
    return Bout(ours, theirs, agree(close.mean(), 0.99, "of samples are within 0.02"), half)


def _codes(bench: Bench, eyes: Eyes) -> tuple[np.ndarray, np.ndarray]:
    """Probes and a gallery: some eyes' codes and masks, with a quarter of the bits flipped."""
    samples = bench.inputs.open(replace(eyes, rows=FEWEST))
    known = np.array([LogGabor().code(strip_of(eye, ROWS, COLUMNS)) for eye in samples])
    rng = np.random.default_rng(eyes.seed)
    codes = known[rng.integers(len(known), size=2 * eyes.rows)]
    codes[:, 0] ^= np.bitwise_and(*rng.integers(256, size=(2, *codes[:, 0].shape), dtype=np.uint8))
    return codes[: eyes.rows], codes[eyes.rows :]


def _nearest(bits: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """For each code, which other is nearest. Their first axis runs round the iris."""
    signs = np.where(bits, 1, -1).astype(np.float32) * valid
    flat, likeness = signs.reshape(len(signs), -1), []
    for shift in range(-_SHIFTS, _SHIFTS + 1):
        turned = np.roll(signs, shift, axis=1).reshape(flat.shape)
        likeness.append(turned @ flat.T / np.sqrt(np.abs(turned) @ np.abs(flat.T) + 1))
    return np.where(np.eye(len(flat)), -np.inf, np.max(likeness, axis=0)).argmax(axis=1)


_HAMMING = "masked Hamming, all pairs"

CONTESTS = [
    Contest(
        "hamming", _HAMMING, "open-iris", 1000, masked_hamming, [SMALL * 32, SMALL * 1000], "pair"
    ),
    Contest("faiss", _HAMMING, "faiss", 0.6, unmasked_hamming, [SMALL * 200, SMALL * 1000], "pair"),
    Contest("codes", "unwrap and encode", "open-iris", 80, encoding, [SMALL * 16, VGA * 16]),
    Contest(
        "hallucination",
        "hallucination",
        "scikit-learn's OMP",
        50,
        hallucination,
        [SMALL * 128, distinct(SMALL) * 400],
        "probe",
    ),
]
