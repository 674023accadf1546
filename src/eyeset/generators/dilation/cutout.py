"""The box that holds an iris, cut out of its frame.

A place is a pixel's number in it, row by row. Its border is hidden, so a step from a visible place
never leaves it. Indices are unsigned where speed counts, which spares a test for negative ones.
"""

import numpy as np
from numpy import uint64

from eyeset.eye.circles import length
from eyeset.eye.compiled import integer, kernel, lean
from eyeset.generators.dilation.ellipse import Ellipse

TISSUE, PUPIL, HIDDEN = 0, 1, 255  # what a pixel shows
_LASH_WIDTH = 0.03  # of the iris's radius

Cutout = tuple[complex, np.ndarray, np.ndarray]  # its corner, what it shows, channels x places


@kernel
def cut_out(image: np.ndarray, mask: np.ndarray, iris: Ellipse, labels: tuple[int, int]) -> Cutout:
    """From an image's rows and its mask, which has these `labels` for the iris and the pupil."""
    (centre, size, skew), channels = iris, image.shape[1] // mask.shape[1]
    top, height = _span(centre.imag, length(size - skew), mask.shape[0])
    left, width = _span(centre.real, length(size + skew), mask.shape[1])
    border = min(lash_width(iris), width + 1)
    shows = np.full((height + 2 * border, width + 2 * border), HIDDEN, np.uint8)
    planes = np.zeros((channels, shows.size), image.dtype)
    tissue, pupil = np.uint8(labels[0]), np.uint8(labels[1])
    for y in range(height):
        drawn, showing = mask[top + y, left:], shows[border + y, border:]
        for x in range(width):
            showing[x] = TISSUE if drawn[x] == tissue else PUPIL if drawn[x] == pupil else HIDDEN
        pixels, first = image[top + y, left * channels :], (border + y) * shows.shape[1] + border
        if channels == 1:  # a stride vectorises only if it is a constant
            for x in range(width):
                planes[0, uint64(first + x)] = pixels[x]
        else:
            for x in range(width):
                for channel in range(3):
                    planes[channel, uint64(first + x)] = pixels[uint64(3 * x + channel)]
    return complex(left - border, top - border), shows, planes


@lean
def row_and_column(place: int, width: int) -> tuple[int, int]:
    row = int((place + 0.5) * (1 / width))  # `divmod` is far slower
    return row, integer(place) - row * width


@lean
def lash_width(iris: Ellipse) -> int:
    return int(_LASH_WIDTH * iris[1].real) + 2


@lean
def within(corner: complex, ellipse: Ellipse) -> Ellipse:
    """An ellipse of the frame, as the box has it."""
    return ellipse[0] - corner, ellipse[1], ellipse[2]


@lean
def value_at(plane: np.ndarray, point: complex, outside: int) -> int:
    x, y = uint64(int(point.real + 1.5) - 1), uint64(int(point.imag + 1.5) - 1)
    inside = x < uint64(plane.shape[1]) and y < uint64(plane.shape[0])
    return integer(plane[y, x]) if inside else outside


@lean
def _span(centre: float, half: float, side: int) -> tuple[int, int]:
    """Its start and length. Never empty, even for an iris that lies outside its frame."""
    start = min(max(int(centre - half) - 1, 0), side - 1)
    return start, max(min(int(centre + half) + 3, side) - start, 1)
