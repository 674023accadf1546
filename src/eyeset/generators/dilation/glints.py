"""Finding what lies in front of an iris: glints, lashes and their soft edges.

Each finder hides what it takes in `clear`, adds it to `places`, and returns their new count.
"""

import numpy as np
from numpy import uint64

from eyeset.eye.compiled import integer, kernel, lean
from eyeset.eye.scanning import turning_points
from eyeset.generators.dilation.cutout import HIDDEN, PUPIL, TISSUE, row_and_column
from eyeset.generators.dilation.ellipse import Ellipse, inverse, radius_in

PUPIL_CORE = 0.7  # of its radius
_LASH_LEVEL, _NOISE = 0.8, 0.025  # of the iris's median


@kernel
def take_glints(
    grey: np.ndarray, clear: np.ndarray, pupil: Ellipse, levels: tuple[int, int], places: np.ndarray
) -> int:
    """Tissue above one level, the pupil's core above the other, and its rim above both."""
    anywhere, in_pupil = grey.dtype.type(levels[0]), grey.dtype.type(levels[1])
    showing, lit = clear.ravel(), np.empty(len(grey), np.uint8)
    for n in range(len(lit)):
        level = in_pupil if showing[n] == PUPIL else anywhere
        lit[n] = (grey[n] > level) & (showing[n] != HIDDEN)
    turns, back, count = turning_points(lit, integer(0)), inverse(pupil), 0
    for run in range(0, len(turns), 2):
        y, x = row_and_column(turns[run], clear.shape[1])
        for n, place in enumerate(range(turns[run], turns[run + 1])):
            if grey[place] > anywhere or radius_in(back, complex(x + n, y)) < PUPIL_CORE:
                showing[place], places[count], count = HIDDEN, place, count + 1
    return count


@kernel
def thin_lines(grey: np.ndarray, clear: np.ndarray, median: float, across: int) -> np.ndarray:
    """Whether each place is dark tissue, with pixels a quarter brighter this far to both sides."""
    showing, thin, level = clear.ravel(), np.zeros(len(grey), np.uint8), grey.dtype.type
    dark, noise = level(_LASH_LEVEL * median), level(_NOISE * median + 0.5)
    slant = int(0.7 * across + 0.5)
    rising, falling = slant * (clear.shape[1] - 1), slant * (clear.shape[1] + 1)
    for n in range(falling, len(grey) - falling):
        value = brightest = grey[uint64(n)]
        for way in (across, rising, falling):
            brightest = max(brightest, min(grey[uint64(n - way)], grey[uint64(n + way)]))
        deep = level(brightest - value) > level((value >> 2) + noise)
        thin[uint64(n)] = deep & (value < dark) & (showing[uint64(n)] == TISSUE)
    return thin


@lean
def take_lashes(
    thin: np.ndarray, clear: np.ndarray, pupil: Ellipse, across: int, places: np.ndarray, count: int
) -> int:
    """The thin lines that run down from the upper lid. A crypt touches no lid."""
    back, (height, width) = inverse((pupil[0], pupil[1] + across, pupil[2])), clear.shape
    followed, column, showing = count, 0, clear.flat
    while column < width or followed < count:
        if followed < count:
            y, x = row_and_column(places[followed], width)
            rows, columns, followed = (y - 1, y + 3), (x - 1, x + 2), followed + 1
        else:
            top = 0
            while top < height and showing[uint64(top * width + column)] == HIDDEN:
                top += 1
            rows, columns, column = (top, top + 2 * across), (column, column + 1), column + 1
        for x in range(*columns):
            for y in range(rows[0], min(rows[1], height)):
                place = uint64(y * width + x)
                if thin[place] and radius_in(back, complex(x, y)) > 1:
                    thin[place], showing[place], places[count], count = 0, HIDDEN, place, count + 1
    return count


@lean
def take_halo(clear: np.ndarray, steps: int, places: np.ndarray, first: int, count: int) -> int:
    """What lies within some steps of `places[first:count]`."""
    showing, down = clear.flat, clear.shape[1]
    for step in range(steps):
        fresh, first = range(first, count), count
        for ways in ((-down, -1, 1, down), (-down - 1, -down + 1, down - 1, down + 1)):
            for n in fresh:
                for way in ways:
                    place = uint64(places[uint64(n)] + way)
                    if showing[place] != HIDDEN:
                        showing[place], places[uint64(count)], count = HIDDEN, place, count + 1
            if step % 2 == 0:  # diamonds and squares in turn make it round
                break
    return count
