"""Kernels that make pictures: dilation, mask repair and the renderer."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.speed.bench import Bench
from benchmarks.speed.case import agree
from benchmarks.speed.inputs import LARGE, SMALL, VGA, Eyes, in_colour
from benchmarks.speed.peers.contest import ROUNDS, Bout, Contest, as_arrays
from eyeset.eye.picture import decode
from eyeset.eye.regions import COLOURS, IRIS

_GREYS = 8  # within which two pixels are alike


def dilation(bench: Bench, eyes: Eyes) -> Bout:
    dataset = bench.inputs.open(eyes)
    ratios = np.random.default_rng(eyes.seed).uniform(0.2, 0.7, eyes.rows).tolist()
    ours = bench.program("with_eyeset.dilation", dataset.path, ratios, rounds=4 * ROUNDS)
    arrays = as_arrays(bench, list(dataset))
    theirs = bench.program("with_opencv.dilation", arrays, ratios, rounds=4 * ROUNDS, peer="opencv")
    (images, masks), (their_images, their_masks) = ours.made, theirs.made
    iris = (masks == IRIS) & (their_masks == IRIS)
    alike = np.abs(images[iris].astype(int) - their_images[iris]) <= _GREYS
    found = (
        agree(_same_labels(masks, their_masks), 0.9, "of the eye's labels are equal"),
        agree(alike.mean(), 0.75, f"of the iris is within {_GREYS} greys"),
    )
    return Bout(ours, theirs, "; ".join(found))


def repair(bench: Bench, eyes: Eyes, method: str, least: float, colours: bool = True) -> Bout:
    masks = np.array([eye.mask for eye in bench.inputs.open(replace(eyes, masks="spoiled"))])
    ours = bench.program(f"with_eyeset.{method}", bench.arrays(masks=masks), rounds=ROUNDS)
    arrays = bench.arrays(masks=COLOURS.take(masks, axis=0) if colours else masks)
    theirs = bench.program("with_opencv.repair", arrays, rounds=ROUNDS, peer="opencv")
    [mended] = theirs.made
    labels = (mended // 255) @ np.arange(1, 4, dtype=np.uint8) if colours else mended
    share = _same_labels(ours.made[0], labels)
    return Bout(ours, theirs, agree(share, least, "of the eye's labels are equal"))


def render(bench: Bench, eyes: Eyes) -> Bout:
    """Random weights cost what trained ones do, but their pictures can only be counted."""
    samples = list(bench.inputs.open(eyes))
    shape = samples[0].image.shape
    ours = bench.program("with_eyeset.render", eyes.recipe, rounds=ROUNDS)
    masks, channels = bench.arrays(masks=[eye.mask for eye in samples]), 1 + 2 * (len(shape) == 3)
    theirs = bench.program("with_pix2pix.render", masks, channels, rounds=2)
    files = {*ours.made[0], *theirs.made[0]}
    sound = sum(decode(bytes.fromhex(file)).shape == shape for file in files)
    return Bout(ours, theirs, agree(sound / (2 * eyes.rows), 1, "are distinct files of this frame"))


def _same_labels(masks: np.ndarray, others: np.ndarray) -> float:
    return float((masks == others)[(masks | others) > 0].mean())


_PAPER = "the paper's steps in full-frame OpenCV"
_SQUARE = Eyes(256, 256)

CONTESTS = [
    Contest(
        "dilation",
        "dilation",
        "NumPy maps with `cv2.remap`",
        2.5,
        dilation,
        [SMALL * 48, VGA * 48, in_colour(VGA) * 48, LARGE * 12],
    ),
    Contest(
        "repair",
        "mask repair",
        _PAPER,
        4,
        partial(repair, method="repair", least=0.9),
        [LARGE * 12],
        "mask",
    ),
    Contest(
        "repair-golob",
        "mask repair, `--method golob`",
        _PAPER,
        4,
        partial(repair, method="golob", least=0.999),
        [LARGE * 12],
        "mask",
    ),
    Contest(
        "repair-labels",
        "mask repair",
        "the same, on label maps",
        None,
        partial(repair, method="repair", least=0.9, colours=False),
        [SMALL * 48, LARGE * 12],
        "mask",
    ),
    Contest("render", "`render`", "pix2pix", 10, render, [_SQUARE * 24, in_colour(_SQUARE) * 24]),
]
