"""Glints and lashes lie in front of the iris: lifted off before it moves, and laid back after."""

import numpy as np
from numba import njit

from eyeset.generators.dilation.ellipse import Ellipse, inverse
from eyeset.generators.dilation.rays import (
    FAST,
    HIDDEN,
    PUPIL,
    TISSUE,
    inlined,
    radius_in,
    stand_in,
    value_at,
)

_GLINT_DEVIATIONS, _GLINT_SHARE = 4.0, 0.4  # above the iris's median; of the way to white
_IN_PUPIL_SHARE, _PUPIL_CORE = 0.1, 0.7  # a pupil has no texture, so less stands out there
_LASH_DEPTH = 0.8  # a lash is at most this bright beside the tissue on both its sides
_HALO, _LASH_WIDTH = 0.05, 0.03  # of the iris's radius
_LATTICE = 20  # samples across the iris, for its median


@njit(cache=True, **FAST)
def lift(
    planes: np.ndarray, shows: np.ndarray, pupil: Ellipse, iris: Ellipse, white: int
) -> tuple[np.ndarray, np.ndarray]:
    """Paint glints and lashes out of a CxHxW image, in place.

    Returns their rows and columns, and in each channel their opacity: as white if it is
    positive, and as black if it is negative.
    """
    grey, clear = planes[len(planes) // 2], shows.copy()
    places = np.empty((shows.size, 2), np.uint16)
    low, median, high = _quartiles(grey, shows, TISSUE, white)
    black = [_quartiles(plane, shows, PUPIL, white)[1] for plane in planes]
    bright = median + max(_GLINT_DEVIATIONS * (high - low) / 1.35, _GLINT_SHARE * (white - median))
    dim = min(max(median, black[len(planes) // 2]) + _IN_PUPIL_SHARE * white, bright)
    glints = _glints(grey, clear, pupil, (int(bright), int(dim)), places)
    glints = _widened(clear, int(_HALO * iris[1].real) + 1, places, 0, glints)
    count = _lashes(grey, clear, median, pupil, int(_LASH_WIDTH * iris[1].real) + 2, places, glints)
    count = _widened(clear, 1, places, glints, count)

    opacity, back = np.zeros((count, len(planes)), np.float32), inverse(pupil)
    for n in range(count):
        y, x = places[n, 0], places[n, 1]
        source = complex(x, y)
        in_core = radius_in(back, source) < _PUPIL_CORE
        if n >= glints:
            source = _beside(clear, source, shows[y, x])
        elif not in_core:
            source = stand_in(clear, source, pupil, iris, shows[y, x], source)
        for channel in range(len(planes)):
            seen = float(planes[channel, y, x])
            behind = float(planes[channel, int(source.imag + 0.5), int(source.real + 0.5)])
            if in_core and shows[y, x] == PUPIL:
                behind = float(int(black[channel]))
            if seen < behind or (seen > behind and n < glints):
                opacity[n, channel] = (seen - behind) / (
                    behind if seen < behind else max(white, seen) - behind
                )
                planes[channel, y, x] = behind
    return places[:count].copy(), opacity


@njit(cache=True, **FAST)
def lay(
    image: np.ndarray, corner: tuple[int, int], places: np.ndarray, opacity: np.ndarray, white: int
) -> None:
    """Put back what `lift` took, on an HxWxC image."""
    for n in range(len(places)):
        y, x = corner[1] + places[n, 0], corner[0] + places[n, 1]
        for channel in range(image.shape[2]):
            behind, share = np.float32(image[y, x, channel]), opacity[n, channel]
            image[y, x, channel] = behind + share * (white - behind if share > 0 else behind) + 0.5


@njit(**FAST)
def _quartiles(grey: np.ndarray, shows: np.ndarray, part: int, white: int) -> tuple[float, ...]:
    counts, step, unit = np.zeros(256, np.int32), max(shows.shape) // _LATTICE + 1, white / 255
    for y in range(0, shows.shape[0], step):
        for x in range(0, shows.shape[1], step):
            counts[min(int(grey[y, x] / unit), 255)] += shows[y, x] == part
    total, below, low, median, high = int(counts.sum()), 0, 0, 0, 0
    for count in counts:
        below += 4 * int(count)
        low, median, high = (
            low + (below < total),
            median + (below < 2 * total),
            high + (below < 3 * total),
        )
    return low * unit, median * unit, high * unit


@njit(**FAST)
def _glints(
    grey: np.ndarray, clear: np.ndarray, pupil: Ellipse, bright: tuple[int, int], places: np.ndarray
) -> int:
    """Take the pixels above one level, or in the pupil's core above the other."""
    count, back, (anywhere, in_pupil) = 0, inverse(pupil), bright
    for y in range(clear.shape[0]):
        row, showing, on_tissue, on_pupil = grey[y], clear[y], np.uint16(0), np.uint16(0)
        for x in range(len(row)):  # a test of the whole row vectorises
            on_tissue = max(on_tissue, np.uint16(row[x] * (showing[x] == TISSUE)))
            on_pupil = max(on_pupil, np.uint16(row[x] * (showing[x] == PUPIL)))
        for x in range(len(row) if on_tissue > anywhere or on_pupil > in_pupil else 0):
            if (
                row[x] > in_pupil
                and showing[x] != HIDDEN
                and (row[x] > anywhere or radius_in(back, complex(x, y)) < _PUPIL_CORE)
            ):
                showing[x], places[count, 0], places[count, 1], count = HIDDEN, y, x, count + 1
    return count


@njit(**FAST)
def _lashes(
    grey: np.ndarray,
    clear: np.ndarray,
    median: float,
    pupil: Ellipse,
    width: int,
    places: np.ndarray,
    count: int,
) -> int:
    """Take thin dark lines that run down from the upper lid. A crypt touches no lid."""
    back, dark = inverse((pupil[0], pupil[1] + width, pupil[2])), int(_LASH_DEPTH * median)
    height, followed, column = clear.shape[0], count, 0
    while column < clear.shape[1] or followed < count:
        if followed < count:
            y, x = int(places[followed, 0]), int(places[followed, 1])
            window, followed = (y - 1, y + 3, x - 1, x + 2), followed + 1
        else:
            y = 0
            while y < height and clear[y, column] == HIDDEN:
                y += 1
            window, column = (y, y + 2 * width, column, column + 1), column + 1
        for y in range(max(window[0], 0), min(window[1], height)):
            for x in range(max(window[2], 0), min(window[3], clear.shape[1])):
                if clear[y, x] != TISSUE or grey[y, x] >= dark:
                    continue
                here, sides = complex(x, y), 0
                for across in (width + 0j, width * (0.7 + 0.7j), width * (0.7 - 0.7j)):
                    sides = max(
                        sides,
                        min(value_at(grey, here + across, 0), value_at(grey, here - across, 0)),
                    )
                if _LASH_DEPTH * sides > grey[y, x] + 0.02 * median and radius_in(back, here) > 1:
                    clear[y, x], places[count, 0], places[count, 1], count = HIDDEN, y, x, count + 1
    return count


@njit(**FAST)
def _widened(clear: np.ndarray, steps: int, places: np.ndarray, first: int, count: int) -> int:
    """Also take the soft edges of `places[first:count]`."""
    for step in range(steps):
        fresh, first = range(first, count), count
        for n in fresh:
            y0, x0 = int(places[n, 0]), int(places[n, 1])
            for y in range(max(y0 - 1, 0), min(y0 + 2, clear.shape[0])):
                wide = int(y == y0 or step % 2)  # squares and diamonds in turn make a round halo
                for x in range(max(x0 - wide, 0), min(x0 + wide + 1, clear.shape[1])):
                    if clear[y, x] != HIDDEN:
                        clear[y, x], places[count, 0], places[count, 1] = HIDDEN, y, x
                        count += 1
    return count


@inlined
def _beside(clear: np.ndarray, point: complex, wanted: int) -> complex:
    for distance in range(1, 16):
        for side in (point + distance, point - distance):
            if value_at(clear, side, HIDDEN) == wanted:
                return side
    return point
