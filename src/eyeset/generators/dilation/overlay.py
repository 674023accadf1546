"""Glints and lashes lie in front of the iris: lifted off before it moves, and laid back after."""

import numpy as np
from numpy import float32, uint64

from eyeset.eye.compiled import integer, kernel, lean
from eyeset.generators.dilation.cutout import (
    PUPIL,
    TISSUE,
    Cutout,
    lash_width,
    row_and_column,
    within,
)
from eyeset.generators.dilation.ellipse import Ellipse, inverse, radius_in
from eyeset.generators.dilation.glints import (
    PUPIL_CORE,
    take_glints,
    take_halo,
    take_lashes,
    thin_lines,
)
from eyeset.generators.dilation.mirrors import NO_MIRROR, stand_in

_GLINT_DEVIATIONS, _GLINT_SHARE = 4.0, 0.4  # above the iris's median; of the way to white
_IN_PUPIL_SHARE = 0.1  # a pupil has no texture, so less stands out there
_HALO = 0.05  # of the iris's radius
_LATTICE = 20  # samples across the iris, for its median
_BLACK = 0  # a place on the cutout's border, which is lent to the pupil's usual colour


@kernel
def lift(
    cutout: Cutout, pupil: Ellipse, iris: Ellipse, white: int
) -> tuple[np.ndarray, np.ndarray]:
    """Paint glints and lashes out of a cutout, in place.

    Returns their places in it, and in each channel their opacity: as white if it is positive,
    and as black if it is negative.
    """
    corner, shows, planes = cutout
    pupil, iris, across = within(corner, pupil), within(corner, iris), lash_width(iris)
    grey, clear, places = planes[len(planes) // 2], shows.copy(), np.empty(shows.size, np.uint32)
    for channel in range(len(planes)):
        planes[channel, _BLACK] = _quartiles(planes[channel], shows, integer(PUPIL), white)[1]
    low, median, high = _quartiles(grey, shows, integer(TISSUE), white)
    bright = median + max(_GLINT_DEVIATIONS * (high - low) / 1.35, _GLINT_SHARE * (white - median))
    black = float(grey[_BLACK])  # but a lit retina or a cataract is no glint either
    dim = min(median + _IN_PUPIL_SHARE * white, bright)
    dim = max(dim, black + _GLINT_SHARE * (white - black)) if black > median else dim
    glints = take_glints(
        grey, clear, pupil, (min(int(bright), white), min(int(dim), white)), places
    )
    glints = take_halo(clear, int(_HALO * iris[1].real) + 1, places, integer(0), glints)
    count = take_lashes(
        thin_lines(grey, clear, median, across), clear, pupil, across, places, glints
    )
    count = take_halo(clear, integer(1), places, glints, count)

    twins, opacity = np.empty(count, np.uint32), np.empty((len(planes), count), float32)
    _find_twins(twins, places, glints, shows, clear, pupil, iris)
    for channel in range(len(planes)):
        plane = planes[channel]
        for n in range(count):
            seen, behind = float32(plane[places[n]]), float32(plane[twins[n]])
            behind = behind if n < glints else max(seen, behind)  # a lash only darkens
            room = behind if seen < behind else max(float32(white), seen) - behind
            opacity[channel, n], plane[places[n]] = (seen - behind) / max(room, float32(1)), behind
    return places[:count], opacity


@kernel
def lay(
    image: np.ndarray, cutout: Cutout, places: np.ndarray, opacity: np.ndarray, white: int
) -> None:
    """Put back what `lift` took, on an image's rows."""
    corner, width, channels = cutout[0], cutout[1].shape[1], len(opacity)
    for n in range(len(places)):
        y, x = row_and_column(places[n], width)
        row, first = uint64(int(corner.imag) + y), (int(corner.real) + x) * channels
        for channel in range(channels):
            behind, share = float32(image[row, uint64(first + channel)]), opacity[channel, n]
            room = float32(white) - behind if share > 0 else behind
            image[row, uint64(first + channel)] = behind + share * room + float32(0.5)


@kernel
def _quartiles(grey: np.ndarray, shows: np.ndarray, part: int, white: int) -> tuple[float, ...]:
    counts, step = np.zeros(256, np.int32), max(shows.shape) // _LATTICE + 1
    scale, total = 255 / white, 0
    for y in range(step // 2, shows.shape[0], step):
        for x in range(step // 2, shows.shape[1], step):
            place = uint64(y * shows.shape[1] + x)
            if shows.flat[place] == part:
                counts[uint64(min(int(grey[place] * scale), 255))] += 1
                total += 1
    below, low, median, high = 4 * counts[0], 0, 0, 0
    while below < 3 * total:
        low, median, high = low + (below < total), median + (below < 2 * total), high + 1
        below += 4 * counts[high]
    return low / scale, median / scale, high / scale


@lean
def _find_twins(
    twins: np.ndarray,
    places: np.ndarray,
    glints: int,
    shows: np.ndarray,
    clear: np.ndarray,
    pupil: Ellipse,
    iris: Ellipse,
) -> None:
    """For each place, one that looks like what lies behind it. The first `glints` are glints."""
    width, back, mirror = shows.shape[1], inverse(pupil), NO_MIRROR
    for n in range(len(twins)):
        (y, x), wanted = row_and_column(places[n], width), integer(shows.flat[places[n]])
        if n >= glints:
            twins[n] = y * width + _beside(clear[y], x, wanted)
        elif radius_in(back, complex(x, y)) < PUPIL_CORE:
            twins[n] = _BLACK if wanted == PUPIL else places[n]
        else:
            twin, mirror = stand_in(clear, complex(x, y), pupil, iris, wanted, mirror)
            twins[n] = int(twin.imag + 0.5) * width + int(twin.real + 0.5)


@lean
def _beside(row: np.ndarray, x: int, wanted: int) -> int:
    for distance in range(1, 16):
        for side in (uint64(x + distance), uint64(x - distance)):
            if side < uint64(len(row)) and row[side] == wanted:
                return integer(side)
    return x
