"""A thumbnail's strongest blobs, described so that crops, sizes, tones and mirrors agree."""

from itertools import accumulate
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.curation.filters import shrink, smooth

_SIDE = 96  # of a square with the thumbnail's area
_SIGMAS = 0.9 * 1.35 ** np.arange(7)
_INCREMENTS = np.sqrt(np.diff(_SIGMAS**2, prepend=0)).tolist()  # each blurs the level before
_BLOBS = 14
_REACH = 6.5  # half the described window, in sigmas of its blob
_GRID, _ORDERS = 16, 8

_OFFSETS = ((np.arange(_GRID) + 0.5) * 2 / _GRID - 1).astype(np.float32)
_COSINES = np.cos(np.outer(np.arange(_ORDERS), np.pi * (_OFFSETS + 1) / 2)).astype(np.float32)
_WHITENING = np.hypot(*np.mgrid[:_ORDERS, :_ORDERS]).astype(np.float32) ** 0.7
_TAPER = np.outer(*[1 - _OFFSETS**2] * 2) ** 0.5
_RANKS = np.linspace(-1, 1, _GRID**2)
_LOGS = np.log(np.arange(256, dtype=np.float32) + 8)
_AROUND = np.ones((3, 3), np.uint8)


class Landmarks(NamedTuple):
    thumbnail: np.ndarray  # uint8
    windows: np.ndarray  # n x 4: centre and half-sides in the thumbnail; the first is all of it
    even: np.ndarray  # n x 32: the cosine terms that a mirror keeps
    odd: np.ndarray  # n x 32: those that it negates


def landmarks(grey: np.ndarray) -> Landmarks:
    scale = min(_SIDE / np.sqrt(grey.size), 1)
    width, height = (max(round(side * scale), 4) for side in grey.shape[::-1])
    thumbnail = shrink(grey, (width, height))
    logs = cv2.LUT(thumbnail, _LOGS)
    levels = np.stack([*accumulate(_INCREMENTS, smooth, initial=logs)][1:])
    whole = (width - 1) / 2, (height - 1) / 2, width / 2, height / 2
    windows = np.vstack([whole, _blobs(levels)]).astype(np.float32)

    x, y, across, down = windows.T[..., None, None]
    columns, rows = np.broadcast_arrays(x + across * _OFFSETS, y + down * _OFFSETS[:, None])
    # Each window is sampled from the level whose blur suits its spacing, within one tall image.
    level = np.abs(np.log(np.sqrt(across * down) / 10 / _SIGMAS)).argmin(axis=-1)[..., None]
    rows = (rows.clip(0, height - 1) + height * level).astype(np.float32).reshape(-1, _GRID)
    columns = columns.clip(0, width - 1).reshape(-1, _GRID)
    patches = cv2.remap(levels.reshape(-1, width), columns, rows, cv2.INTER_LINEAR)
    # Ranks are the same under any change of brightness, and a glint cannot outweigh the rest.
    ranks = np.empty((len(windows), _GRID**2), np.float32)
    np.put_along_axis(ranks, patches.reshape(ranks.shape).argsort(axis=1), _RANKS, axis=1)
    terms = _COSINES @ (ranks.reshape(-1, _GRID, _GRID) * _TAPER) @ _COSINES.T * _WHITENING
    terms /= np.sqrt((terms**2).sum(axis=(1, 2), keepdims=True))
    even, odd = (terms[..., k::2].reshape(len(windows), -1).astype(np.float32) for k in (0, 1))
    return Landmarks(thumbnail, windows, even, odd)


def _blobs(levels: np.ndarray) -> np.ndarray:
    """Windows round the strongest peaks of the difference of Gaussians, in place and in scale."""
    strength = np.abs(levels[1:] - levels[:-1])
    count, height, width = strength.shape
    near = cv2.dilate(strength.reshape(-1, width), _AROUND).reshape(count, height, width)
    highest = np.maximum(np.maximum(near[:-2], near[2:]), near[1:-1])
    peaks = (strength[1:-1] >= highest)[:, 2:-2, 2:-2]
    found = np.add(np.unravel_index(np.flatnonzero(peaks), peaks.shape), [[1], [2], [2]])
    # A blob near the frame is the first that a crop would lose.
    inside = np.minimum(found[1:], [[height - 1], [width - 1]] - found[1:]).min(axis=0)
    worth = strength[tuple(found)] * np.minimum(inside / (0.3 * _SIDE), 1) ** 2
    found = found[:, np.argsort(-worth, kind="stable")[:_BLOBS]]

    steps = np.eye(3, dtype=int)[..., None]
    middle = strength[tuple(found)]
    before, after = (strength[tuple(found[:, None] + sign * steps)] for sign in (-1, 1))
    level, y, x = found + (after - before) / (2 * (2 * middle - before - after) + 1e-9)
    reach = _REACH * _SIGMAS[0] * (_SIGMAS[1] / _SIGMAS[0]) ** level
    return np.column_stack([x, y, reach, reach])
