"""A twelfth of an iris code: enough to tell nearly all pairs of strangers from a sure match."""

import numpy as np
from numba import int64

from eyeset.eye.code import COLUMNS, ROWS, IrisCode
from eyeset.eye.compiled import inlined, kernel
from eyeset.eye.hamming import MAX_SHIFT, popcount

_WORDS = 12
_GLANCE, _GLANCE_ERROR = 4, 0.06  # words that settle most pairs; how far they may be out
# Neighbouring columns have much the same bits, so every other shift will do.
_SHIFTS = sorted(range(-MAX_SHIFT, MAX_SHIFT + 1, 2), key=abs)
_BITS = 2 * ROWS * COLUMNS
_PLACES = 683 * np.arange(64 * _WORDS)  # a stride that spreads every word over the whole iris
_CHOSEN = np.add.outer(2 * ROWS * np.array(_SHIFTS), _PLACES) % _BITS
_FEWEST_SHARED = 64


def sketches(code: IrisCode) -> np.ndarray:
    """Shifts x (bits, validity) x words. The first is of the code as it stands."""
    chosen = np.stack([part.ravel()[_CHOSEN] for part in code], 1)
    return np.packbits(chosen, axis=-1).view(np.uint64)


@kernel
def nearer_than(limit: float, shifted: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """Whether each of a gallery's unshifted sketches is so near to one of a code's."""
    near = np.zeros(len(gallery), np.bool_)
    for shift in range(len(shifted)):
        for row in range(len(gallery)):
            differing, shared = _counts(shifted, shift, gallery, row, _GLANCE)
            if differing <= (limit + _GLANCE_ERROR) * shared or shared < _FEWEST_SHARED:
                differing, shared = _counts(shifted, shift, gallery, row, _WORDS)
                near[row] |= shared >= _FEWEST_SHARED and differing < limit * shared
    return near


@inlined
def _counts(
    ours: np.ndarray, one: int, theirs: np.ndarray, other: int, words: int
) -> tuple[int, int]:
    """Of the bits that differ, and of those that both have."""
    differing = shared = 0
    for word in range(words):
        both = ours[one, 1, word] & theirs[other, 1, word]
        shared += int64(popcount(both))
        differing += int64(popcount((ours[one, 0, word] ^ theirs[other, 0, word]) & both))
    return differing, shared
