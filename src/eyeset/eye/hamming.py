"""Masked Hamming distance between iris codes, over turns of the eye."""

from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.lib.stride_tricks import sliding_window_view

from eyeset.eye.code import COLUMNS, ROWS, IrisCode
from eyeset.eye.compiled import inlined, kernel

MAX_SHIFT = 8
MIN_OVERLAP = 960  # a tenth of the code: fewer bits agree by chance too often

_BYTES_A_COLUMN = 2 * ROWS // 8
_BITS = 2 * ROWS * COLUMNS
_WORDS = _BITS // 64  # a multiple of three
_TILE = 32


def pack(code: IrisCode) -> np.ndarray:
    """Bits and validity as uint8, 2 x 1,200."""
    return np.packbits(np.stack(code), axis=-1).reshape(2, -1)


def distances(
    probes: np.ndarray,
    gallery: np.ndarray,
    max_shift: int = MAX_SHIFT,
    min_overlap: int = MIN_OVERLAP,
    normalised: bool = False,
) -> np.ndarray:
    """The least distance over shifts for each pair of packed codes; NaN if too few bits overlap.

    Few bits agree by chance more easily than many. A `normalised` distance allows for that, as
    Daugman's does: its gap from 0.5 shrinks by the root of the share of the code compared.
    """
    words = np.ascontiguousarray(gallery).view(np.uint64)
    return _distances(_turned(probes, max_shift), words, _worth(min_overlap, normalised))


def _turned(codes: np.ndarray, max_shift: int) -> np.ndarray:
    """Codes x shifts x 2 x words."""
    reach, length = max_shift * _BYTES_A_COLUMN, codes.shape[-1]
    wrapped = codes.take(np.arange(-reach, length + reach), axis=-1, mode="wrap")
    turns = sliding_window_view(wrapped, length, axis=-1)[:, :, ::_BYTES_A_COLUMN]
    return turns.swapaxes(1, 2).copy().view(np.uint64)


@cache
def _worth(min_overlap: int, normalised: bool) -> np.ndarray:
    """What one bit counts for, by the number of bits that two codes share."""
    shared = np.arange(_BITS + 1).clip(1)
    worth = 1 / (np.sqrt(shared * _BITS) if normalised else shared)
    worth[: max(min_overlap, 1)] = np.nan
    return worth


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, args: builder.ctpop(
        *args
    )


@inlined
def _ones(x: Any, y: Any, z: Any) -> Any:
    """The set bits of three words, in two counts: of their sums' units, and of the carries."""
    return popcount(x ^ y ^ z) + (popcount((x & y) | ((x ^ y) & z)) << np.uint64(1))


@kernel
def _distances(probes: np.ndarray, gallery: np.ndarray, worth: np.ndarray) -> np.ndarray:
    least = np.full((len(probes), len(gallery)), np.nan, np.float32)
    # A word-major tile of the gallery stays in the cache and lets the inner loop vectorise.
    bits, valid = np.zeros((_WORDS, _TILE), np.uint64), np.zeros((_WORDS, _TILE), np.uint64)
    differing, shared = np.empty(_TILE, np.uint64), np.empty(_TILE, np.uint64)
    for first in range(0, len(gallery), _TILE):
        tile = gallery[first : first + _TILE]
        for j in range(len(tile)):
            for word in range(_WORDS):
                bits[word, j], valid[word, j] = tile[j, 0, word], tile[j, 1, word]
        for probe in range(len(probes)):
            best = least[probe, first:]
            for code in probes[probe]:
                differing[:] = 0
                shared[:] = 0
                for a in range(0, _WORDS, 3):
                    b, c = a + 1, a + 2
                    bits_a, bits_b, bits_c = code[0, a], code[0, b], code[0, c]
                    valid_a, valid_b, valid_c = code[1, a], code[1, b], code[1, c]
                    for j in range(len(tile) if valid_a | valid_b | valid_c else 0):
                        x, y, z = (
                            valid_a & valid[a, j],
                            valid_b & valid[b, j],
                            valid_c & valid[c, j],
                        )
                        shared[j] += _ones(x, y, z)
                        x, y = x & (bits_a ^ bits[a, j]), y & (bits_b ^ bits[b, j])
                        differing[j] += _ones(x, y, z & (bits_c ^ bits[c, j]))
                for j in range(len(tile)):
                    excess = np.int64(differing[j]) - 0.5 * np.int64(shared[j])
                    best[j] = np.fmin(best[j], 0.5 + excess * worth[shared[j]])
    return least
