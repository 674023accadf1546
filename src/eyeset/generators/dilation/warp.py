"""The pixel loops of dilation, a row's run at a time.

Reads from scattered places do not vectorise, so they have loops of their own, and the rest do.
"""

from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64

from eyeset.eye.compiled import integer, kernel, lean
from eyeset.eye.scanning import turning_points
from eyeset.generators.dilation.cutout import (
    HIDDEN,
    PUPIL,
    TISSUE,
    Cutout,
    row_and_column,
    value_at,
    within,
)
from eyeset.generators.dilation.ellipse import inverse, radius_in
from eyeset.generators.dilation.mirrors import NO_MIRROR, stand_in
from eyeset.generators.dilation.rays import Shapes, trace

Sources = tuple[np.ndarray, np.ndarray, np.ndarray]  # x, y, and the place above and left of them

_LANES = 8  # runs are padded to this, so that few loops have a scalar tail
_UNSETTLED = 128  # in place of a label, where four pixels do not agree on one


@kernel
def warp(
    image: np.ndarray,
    mask: np.ndarray,
    cutout: Cutout,
    shapes: Shapes,
    labels: tuple[int, int],
    bilinear: bool,
    elastic: bool,
) -> None:
    """Redraw what the cutout does not hide, in an image's rows and its mask."""
    corner, shows, planes = cutout
    shapes = within(corner, shapes[0]), within(corner, shapes[1]), within(corner, shapes[2])
    shown, width, size = shows.ravel(), shows.shape[1], shows.shape[1] + _LANES
    xs, ys, _ = sources = np.empty(size, float32), np.empty(size, float32), np.empty(size, uint32)
    pairs, greys = np.empty((2, size), uint32), np.empty((len(planes), size), image.dtype)
    columns, agreed = np.empty(size, float32), _agreed(shown, width, labels)
    for x in range(size):
        columns[x] = x
    turns, turn = turning_points(shown, integer(HIDDEN)), 0
    while turn < len(turns):
        start = turns[turn]
        while shown[turns[turn]] != HIDDEN:
            turn += 1
        (y, x), count, turn = row_and_column(start, width), turns[turn] - start, turn + 1
        row, left = int(corner.imag) + y, int(corner.real) + x
        trace(xs, ys, columns[x : x + _padded(count)], float32(y), shapes, elastic)
        _place(sources, _padded(count), shows.shape, bilinear)
        _label(
            mask[row, left : left + count], sources, complex(x, y), shows, agreed, shapes, labels
        )
        for channel in range(len(planes)):
            _sample(greys[channel], count, sources, planes[channel], width, pairs)
        _interleave(image[row, left * len(planes) :], greys, count)


@kernel
def _agreed(shown: np.ndarray, width: int, labels: tuple[int, int]) -> np.ndarray:
    """The label of each square of four pixels, by its top left one."""
    right, below, across = shown[1:], shown[width:], shown[width + 1 :]
    agreed, tissue, pupil = (
        np.empty(len(across), np.uint8),
        np.uint8(labels[0]),
        np.uint8(labels[1]),
    )
    for n in range(len(agreed)):
        label = pupil if shown[n] == PUPIL else tissue
        same = (shown[n] == right[n]) & (shown[n] == below[n]) & (shown[n] == across[n])
        agreed[n] = label if same & (shown[n] != HIDDEN) else np.uint8(_UNSETTLED)
    return agreed


@lean
def _place(sources: Sources, count: int, shape: tuple[int, int], bilinear: bool) -> None:
    """A point beyond the cutout is placed on its hidden border."""
    xs, ys, places = sources
    for n in range(0 if bilinear else count):
        xs[n], ys[n] = np.rint(xs[n]), np.rint(ys[n])
    for n in range(count):
        column = int32(min(max(xs[n], float32(0)), float32(shape[1] - 2)))
        places[n] = int32(min(max(ys[n], float32(0)), float32(shape[0] - 2))) * shape[1] + column


@lean
def _label(
    drawn: np.ndarray,
    sources: Sources,
    start: complex,
    shows: np.ndarray,
    agreed: np.ndarray,
    shapes: Shapes,
    labels: tuple[int, int],
) -> None:
    """Draw a run of the mask, and bring any of its sources that are hidden into sight."""
    (xs, ys, places), (old, new, iris), width, mirror = sources, shapes, shows.shape[1], NO_MIRROR
    for n in range(len(drawn)):
        drawn[n] = label = agreed[places[n]]
        if label != _UNSETTLED:
            continue
        upper, lower = _pair(shows.flat, places[n], 8), _pair(shows.flat, places[n] + width, 8)
        if (upper | lower) & 0x8080:  # any of the four is hidden
            point, pixel = xs[n] + 1j * ys[n], start + n
            if value_at(shows, point, HIDDEN) == HIDDEN:
                wanted = PUPIL if radius_in(inverse(new), pixel) < 1 else TISSUE
                point, mirror = stand_in(shows, point, old, iris, wanted, mirror)
                point = point if value_at(shows, point, HIDDEN) == wanted else pixel
            x, y = int(point.real + 0.5), int(point.imag + 0.5)
            xs[n], ys[n], places[n], is_pupil = x, y, y * width + x, shows[y, x] == PUPIL
        else:
            is_pupil = _blend(upper, lower, 8, xs[n], ys[n]) > 0
        drawn[n] = labels[1] if is_pupil else labels[0]


@lean
def _sample(
    greys: np.ndarray,
    count: int,
    sources: Sources,
    plane: np.ndarray,
    width: int,
    pairs: np.ndarray,
) -> None:
    (xs, ys, places), uppers, lowers = sources, pairs[0], pairs[1]
    bits, below = 8 if plane.dtype.type(-1) == 0xFF else 16, plane[width:]  # a constant
    for n in range(count):
        uppers[n], lowers[n] = _pair(plane, places[n], bits), _pair(below, places[n], bits)
    for n in range(_padded(count)):
        greys[n] = _blend(uppers[n], lowers[n], bits, xs[n], ys[n])


@lean
def _interleave(run: np.ndarray, greys: np.ndarray, count: int) -> None:
    if len(greys) == 1:
        for n in range(count):
            run[n] = greys[0, n]
    else:
        for n in range(count):
            for channel in range(3):
                run[uint64(3 * n + channel)] = greys[channel, n]


@lean
def _padded(count: int) -> int:
    return (count + _LANES - 1) // _LANES * _LANES


@lean
def _pair(plane: Any, place: int, bits: int) -> uint32:
    """A pixel and its neighbour to the right, in one read."""
    return uint32(plane[uint64(place)] | plane[uint64(place) + uint64(1)] << bits)


@lean
def _blend(upper: uint32, lower: uint32, bits: int, x: float32, y: float32) -> int32:
    top, bottom = _along(upper, bits, x - np.floor(x)), _along(lower, bits, x - np.floor(x))
    return int32(top + (y - np.floor(y)) * (bottom - top) + float32(0.5))


@lean
def _along(pair: uint32, bits: int, share: float32) -> float32:
    left, right = float32(int32(pair & (1 << bits) - 1)), float32(int32(pair >> bits))
    return left + share * (right - left)
