"""The pixel loops of dilation.

Each pixel is stored as one word with its three neighbours, so a bilinear sample is one read,
and all the rest of the work vectorises.
"""

from typing import Any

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
    sources,
    stand_in,
    value_at,
)

_LANES = 8  # runs are padded to this, so that no loop has a scalar tail
_ANY_HIDDEN = np.uint32(0x80808080)
_HALF = np.float32(0.5)


def with_neighbours(planes: np.ndarray) -> np.ndarray:
    """CxHxW as CxHxW words. Every neighbour beyond the edge has all its bits set."""
    words = np.empty(planes.shape, f"u{4 * planes.itemsize}")
    _pack(planes, words)
    return words


@njit(cache=True, **FAST)
def _pack(planes: np.ndarray, words: np.ndarray) -> None:
    bits, width = np.iinfo(planes.dtype).bits, planes.shape[2]
    for channel in range(len(planes)):
        plane, packed = planes[channel], words[channel]
        top, bottom, out = plane.ravel(), plane.ravel()[width:], packed.ravel()
        for n in range(len(bottom) - 1):
            out[n] = top[n] | top[n + 1] << bits | bottom[n] << 2 * bits | bottom[n + 1] << 3 * bits
        for x in range(width):
            packed[-1, x] = plane[-1, x] | -1 << bits
        for y in range(len(plane)):
            packed[y, -1] = plane[y, -1] | -1 << bits


@njit(cache=True, **FAST)
def warp(
    image: np.ndarray,
    mask: np.ndarray,
    corner: tuple[int, int],
    shows: np.ndarray,
    shown: np.ndarray,
    planes: np.ndarray,
    shapes: tuple[Ellipse, Ellipse, Ellipse],
    labels: tuple[int, int],
    bilinear: bool,
    elastic: bool,
) -> None:
    """Redraw what `shows` does not hide, in an HxWxC image and its mask, from `corner` on.

    `shown` and `planes` are `shows` and the bare iris, `with_neighbours`.
    """
    (height, width), channels, bits = shows.shape, image.shape[2], np.iinfo(image.dtype).bits
    old, new, iris = shapes
    outer, inner, from_new = np.uint8(labels[0]), np.uint8(labels[1]), inverse(new)
    size, last_word = width + _LANES, np.int32(shows.size - 1)
    xs, ys = np.empty(size, np.float32), np.empty(size, np.float32)
    fx, fy = np.empty(size, np.float32), np.empty(size, np.float32)
    at, found = np.empty(size, np.uint32), np.empty(size, np.uint32)
    words, greys = np.empty(size, planes.dtype), np.empty(size, image.dtype)
    is_pupil, all_shown, all_planes = (
        np.empty(size, np.bool_),
        shown.ravel(),
        planes.reshape(channels, -1),
    )
    for y in range(height):
        first, last = 0, width
        while first < last and shows[y, first] == HIDDEN:
            first += 1
        while first < last and shows[y, last - 1] == HIDDEN:
            last -= 1
        showing, run = shows[y, first:last], (last - first + _LANES - 1) // _LANES * _LANES
        sources(xs[:run], ys[:run], first, y, shapes, elastic)
        for n in range(run):
            sx, sy = (xs[n], ys[n]) if bilinear else (np.rint(xs[n]), np.rint(ys[n]))
            left, top = np.floor(sx), np.floor(sy)
            inside = (min(left, top) >= 0) & (left < np.float32(width)) & (top < np.float32(height))
            at[n] = np.int32(top) * np.int32(width) + np.int32(left) if inside else last_word
            fx[n], fy[n] = sx - left, sy - top

        blind = np.uint32(0)
        for n in range(len(showing)):
            found[n] = all_shown[at[n]]
        for n in range(run):
            is_pupil[n] = _blend(found[n], 8, fx[n], fy[n]) > 0
        for n in range(len(showing)):
            blind |= found[n]
        for n in range(len(showing) if blind & _ANY_HIDDEN else 0):
            if found[n] & _ANY_HIDDEN and showing[n] != HIDDEN:
                point, here = complex(xs[n], ys[n]), complex(first + n, y)
                if value_at(shows, point, HIDDEN) == HIDDEN:
                    wanted = PUPIL if radius_in(from_new, here) < 1 else TISSUE
                    point = stand_in(shows, point, old, iris, wanted, here)
                at[n], fx[n], fy[n] = int(point.imag + 0.5) * width + int(point.real + 0.5), 0, 0
                is_pupil[n] = value_at(shows, point, HIDDEN) == PUPIL

        start = corner[0] + first
        row = mask[corner[1] + y, start:]
        for n in range(len(showing)):
            row[n] = _unless_hidden(inner if is_pupil[n] else outer, showing[n], row[n])
        for channel in range(channels):
            plane, pixels = (
                all_planes[channel],
                image[corner[1] + y].ravel()[start * channels + channel :],
            )
            for n in range(len(showing)):
                words[n] = plane[at[n]]
            for n in range(run):
                greys[n] = _blend(words[n], bits, fx[n], fy[n])
            if channels == 1:
                for n in range(len(showing)):
                    pixels[n] = _unless_hidden(greys[n], showing[n], pixels[n])
            else:
                for n in range(len(showing)):
                    if showing[n] != HIDDEN:
                        pixels[3 * n] = greys[n]


@inlined
def _unless_hidden(new: Any, showing: int, old: Any) -> Any:
    return new ^ ((new ^ old) & -(np.int32(showing) >> 7))  # a branch would not vectorise


@inlined
def _blend(word: Any, bits: int, fx: np.float32, fy: np.float32) -> np.int32:
    a, b, c, d = (
        _part(word, 0, bits),
        _part(word, 1, bits),
        _part(word, 2, bits),
        _part(word, 3, bits),
    )
    top, bottom = a + fx * (b - a), c + fx * (d - c)
    return np.int32(top + fy * (bottom - top) + _HALF)


@inlined
def _part(word: Any, number: int, bits: int) -> np.float32:
    return np.float32(np.int32((word >> np.uint8(number * bits)) & np.uint32((1 << bits) - 1)))
