"""Masked Hamming distance between iris codes, over turns of the eye."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from eyeset.eye.code import COLUMNS, ROWS, IrisCode
from eyeset.eye.compiled import kernel

MAX_SHIFT = 8
MIN_OVERLAP = 960  # a tenth of the code: fewer bits agree by chance too often

_BYTES_A_COLUMN = 2 * ROWS // 8
_BITS = 2 * ROWS * COLUMNS
_WORDS = _BITS // 64
_TILE = 64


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
    shifts = range(-max_shift, max_shift + 1)
    turned = np.stack([np.roll(probes, shift * _BYTES_A_COLUMN, axis=-1) for shift in shifts], 1)
    # Word-major tiles of the gallery stay in the cache and let the inner loop vectorise.
    padded = np.pad(gallery, ((0, -len(gallery) % _TILE), (0, 0), (0, 0))).view(np.uint64)
    tiles = np.ascontiguousarray(padded.reshape(-1, _TILE, 2, _WORDS).transpose(0, 2, 3, 1))
    shared = np.arange(_BITS + 1).clip(1)
    worth = 1 / (np.sqrt(shared * _BITS) if normalised else shared)
    worth[: max(min_overlap, 1)] = np.nan
    return _distances(turned.view(np.uint64), tiles, worth)[:, : len(gallery)]


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    return types.uint64(types.uint64), lambda context, builder, signature, args: builder.ctpop(
        *args
    )


@kernel
def _distances(probes: np.ndarray, tiles: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """`worth` is what one bit counts for, by the number of bits that two codes share."""
    least = np.full((len(probes), len(tiles) * _TILE), np.nan, np.float32)
    differing, shared = np.empty(_TILE, np.uint64), np.empty(_TILE, np.uint64)
    for tile in range(len(tiles)):
        bits, valid = tiles[tile, 0], tiles[tile, 1]
        for probe in range(len(probes)):
            best = least[probe, tile * _TILE :]
            for code in probes[probe]:
                differing[:] = 0
                shared[:] = 0
                for word in range(_WORDS):
                    probe_bits, probe_valid = code[0, word], code[1, word]
                    if probe_valid:
                        for j in range(_TILE):
                            both = probe_valid & valid[word, j]
                            shared[j] += _popcount(both)
                            differing[j] += _popcount((probe_bits ^ bits[word, j]) & both)
                for j in range(_TILE):
                    excess = np.int64(differing[j]) - 0.5 * np.int64(shared[j])
                    best[j] = np.fmin(best[j], 0.5 + excess * worth[shared[j]])
    return least
