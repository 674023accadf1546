"""A thumbnail's strongest blobs, described so that crops, sizes, tones and mirrors agree."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from eyeset.curation.filters import gaussian, looked_up, sampled, shrink
from eyeset.eye.compiled import kernel

_SIDE = 96  # of a square with the thumbnail's area
_FINEST, _RATIO, _LEVELS = 0.9, 1.35, 7
_SIGMAS = _FINEST * _RATIO ** np.arange(_LEVELS)
_INCREMENTS = np.sqrt(np.diff(_SIGMAS**2, prepend=0))  # each blurs the level before
_BLOBS = 14
_REACH = 6.5  # half the described window, in sigmas of its blob
_GRID, _ORDERS = 16, 8
EVEN = _ORDERS**2 // 2

_OFFSETS = ((np.arange(_GRID) + 0.5) * 2 / _GRID - 1).astype(np.float32)
_COSINES = np.cos(np.outer(np.arange(_ORDERS), np.pi * (_OFFSETS + 1) / 2)).astype(np.float32)
_WHITENING = np.hypot(*np.mgrid[:_ORDERS, :_ORDERS]).astype(np.float32) ** 0.7
_TAPER = np.outer(*[1 - _OFFSETS**2] * 2) ** 0.5
_LOGS = np.log(np.arange(256, dtype=np.float32) + 8)


class Landmarks(NamedTuple):
    thumbnail: np.ndarray  # uint8
    windows: np.ndarray  # n x 4: centre and half-sides in the thumbnail; the first is all of it
    terms: np.ndarray  # n x 64 cosine terms: a mirror keeps the first half, and negates the rest


def landmarks(grey: np.ndarray) -> Landmarks:
    scale = min(_SIDE / np.sqrt(grey.size), 1)
    width, height = (max(round(side * scale), 4) for side in grey.shape[::-1])
    thumbnail = np.ascontiguousarray(shrink(grey, (width, height)))
    return Landmarks(thumbnail, *_described(thumbnail))


@kernel
def correlation(terms: np.ndarray, one: int, others: np.ndarray, other: int) -> tuple[float, bool]:
    """Of two landmarks or of one with the other's mirror image, and whether it was the mirror."""
    even = odd = np.float32(0)
    for at in range(EVEN):
        even += terms[one, at] * others[other, at]
        odd += terms[one, EVEN + at] * others[other, EVEN + at]
    return float(even + abs(odd)), bool(odd < 0)


@kernel
def _described(thumbnail: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    levels = [gaussian(looked_up(thumbnail, _LOGS), _INCREMENTS[0])]
    for level in range(1, _LEVELS):
        levels.append(gaussian(levels[-1], _INCREMENTS[level]))

    windows = _blobs(levels)
    terms = np.empty((len(windows), _ORDERS**2), np.float32)
    for number in range(len(windows)):
        x, y, across, down = windows[number]
        # Each window is sampled from the level whose blur suits its spacing.
        level = round(np.log(np.sqrt(across * down) / 10 / _FINEST) / np.log(_RATIO))
        corner = x + across * _OFFSETS[0], y + down * _OFFSETS[0]
        step = 2 * across / _GRID, 2 * down / _GRID
        patch = sampled(levels[min(max(level, 0), _LEVELS - 1)], corner, step, (_GRID, _GRID))
        _cosine_terms(patch.ravel(), terms[number])
    return windows, terms


@kernel
def _cosine_terms(patch: np.ndarray, terms: np.ndarray) -> None:
    """Of its ranks: no change of brightness alters those, and a glint cannot outweigh the rest."""
    ranks = np.zeros(_GRID**2, np.int32)
    for value in patch:
        for at in range(_GRID**2):
            ranks[at] += np.int32(patch[at] > value)
    rows = np.zeros((_ORDERS, _GRID), np.float32)
    for down in range(_ORDERS):
        for y in range(_GRID):
            for x in range(_GRID):
                centred = np.float32(ranks[uint64(y * _GRID + x)]) - np.float32(_GRID**2 / 2 - 0.5)
                rows[down, x] += _COSINES[down, y] * _TAPER[y, x] * centred
    power = 0.0
    for at in range(_ORDERS**2):
        down, across = at % EVEN // (_ORDERS // 2), 2 * at % _ORDERS + at // EVEN
        term = np.float32(0)
        for x in range(_GRID):
            term += rows[down, x] * _COSINES[across, x]
        terms[at] = term * _WHITENING[down, across]
        power += terms[at] ** 2
    for at in range(_ORDERS**2):
        terms[at] /= np.sqrt(power)


@kernel
def _blobs(levels: list[np.ndarray]) -> np.ndarray:
    """The whole frame, then windows round the strongest peaks of the difference of Gaussians."""
    height, width = levels[0].shape
    strength = np.empty((_LEVELS - 1, height, width), np.float32)
    for level in range(_LEVELS - 1):
        finer, coarser = levels[level], levels[level + 1]
        for y in range(height):
            for x in range(width):
                strength[level, y, x] = abs(coarser[y, x] - finer[y, x])

    windows, worths, count = np.empty((_BLOBS + 1, 4)), np.full(_BLOBS + 1, -1.0), 1
    windows[0, 0], windows[0, 1] = (width - 1) / 2, (height - 1) / 2
    windows[0, 2], windows[0, 3] = width / 2, height / 2
    for level, y, x in _peaks(strength):
        # A blob near the frame is the first that a crop would lose.
        inside = min(x, y, width - 1 - x, height - 1 - y)
        middle = strength[level, y, x]
        worth = middle * min(inside / (0.3 * _SIDE), 1) ** 2
        weakest = 1 + int(worths[1:].argmin())
        if worth > worths[weakest]:
            scale = level + _vertex(strength[level - 1, y, x], middle, strength[level + 1, y, x])
            across = _vertex(strength[level, y, x - 1], middle, strength[level, y, x + 1])
            down = _vertex(strength[level, y - 1, x], middle, strength[level, y + 1, x])
            windows[weakest, 0], windows[weakest, 1] = x + across, y + down
            windows[weakest, 2] = windows[weakest, 3] = _REACH * _FINEST * _RATIO**scale
            worths[weakest], count = worth, max(count, weakest + 1)
    return windows[:count]


@kernel
def _peaks(strength: np.ndarray) -> list[tuple[int, int, int]]:
    """The points that none of their 26 neighbours in place and scale exceeds."""
    count, height, width = strength.shape
    found, highest = [], np.empty(width, np.float32)
    for level in range(1, count - 1):
        for y in range(2, height - 2):
            for x in range(width):
                column = strength[level, y, x]
                for near in range(9):
                    column = max(column, strength[level + near // 3 - 1, y + near % 3 - 1, x])
                highest[x] = column
            for x in range(2, width - 2):
                if strength[level, y, x] >= max(highest[x - 1], highest[x], highest[x + 1]):
                    found.append((level, y, x))
    return found


@kernel
def _vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three values peaks, in steps from the middle one."""
    return (after - before) / (2 * (2 * middle - before - after) + 1e-9)
