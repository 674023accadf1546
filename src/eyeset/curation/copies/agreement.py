"""Whether two images, laid one on the other, are one photograph."""

from typing import NamedTuple

import cv2
import numpy as np

from eyeset.curation.copies.placement import Placement, overlap, refine, refined
from eyeset.curation.copies.recompression import recompressed
from eyeset.curation.filters import gaussian, looked_up, sampled, shrink, smooth
from eyeset.eye.compiled import kernel

_TILES = 5
_LEAST_OVERLAP = 0.5  # of the image that shows less
_ROUNDING = 0.015  # variance of detail that a dark thumbnail loses to its 8 bits
_WINDOW = 200  # side of the part whose grain is compared
# How well the detail at a scale (sigma, in pixels) must correlate. Neighbouring frames of an
# infrared video stay below 0.35, 0.73 and 0.96.
_SCALES, _BARS = (0.7, 1.4, 2.8), (0.58, 0.88, 0.98)
_NEAR_MISS = 0.16
_GREYS = np.arange(256, dtype=np.float32)


class Fit(NamedTuple):
    place: Placement
    score: float


def outline_fit(one: np.ndarray, other: np.ndarray, guess: Placement) -> Fit | None:
    """How well two thumbnails agree at best, if they overlap enough."""
    place = np.array(guess, np.float64)
    score = _outline_score(one, other, place)
    return Fit(Placement(*place.tolist()), score) if score > 0 else None


@kernel
def _outline_score(one: np.ndarray, other: np.ndarray, place: np.ndarray) -> float:
    first, second = gaussian(looked_up(one, _GREYS), 0.7), gaussian(looked_up(other, _GREYS), 0.7)
    zoom = np.sqrt(abs(place[0] * place[1]))
    if abs(zoom - 1) > 0.03:  # a crop's landmarks agree less, so its guess is rougher
        refine(gaussian(first, 2.0), gaussian(second, 2 * zoom), place)
    if not refine(first, second, place):
        return 0.0
    left, top, right, bottom = overlap(place, one.shape, other.shape)
    width, height = right - left, bottom - top
    needed = _LEAST_OVERLAP * min(one.size, other.size / abs(place[0] * place[1]))
    if min(width, height) < 3 * _TILES or width * height < needed:
        return 0.0
    ours = first[top + 1 : bottom - 1, left + 1 : right - 1].copy()
    corner = place[2] + place[0] * (left + 1), place[3] + place[1] * (top + 1)
    theirs = sampled(second, corner, (place[0], place[1]), ours.shape)
    return _correlations(ours, theirs, 1.0, _ROUNDING).mean()


def least_alike(one: np.ndarray, other: np.ndarray, place: Placement) -> tuple[float, float]:
    """The point of the one thumbnail round which the other differs most."""
    left, top, right, bottom = place.overlap(one.shape, other.shape)
    pair = one, place.pull(other, one.shape)
    box = slice(top + 1, bottom - 1), slice(left + 1, right - 1)
    a, b = (_detail(image[box].astype(np.float32), 1.0) for image in pair)
    x, y = cv2.minMaxLoc(smooth(np.abs(a * b.std() - b * a.std()), 6))[3]
    return left + 1 + x, top + 1 + y


def same_grain(
    one: np.ndarray, other: np.ndarray, place: Placement, spot: tuple[float, float]
) -> bool:
    """Whether the fine detail of two grey images agrees, round a point of the one."""
    if place.zoom < 1:
        one, other, place, spot = other, one, place.inverse(), place.of(*spot)
    if _grain_margin(one, other, place, spot) >= 0:
        return True
    return in_register(one.shape, other.shape, place) and recompressed(one, other)


def _grain_margin(
    one: np.ndarray, other: np.ndarray, place: Placement, spot: tuple[float, float]
) -> float:
    """By how much the correlation passes the bar for a copy, or misses it."""
    zoom = place.zoom
    if zoom > 1.2:  # bring the finer image to the other's scale, as a resize would have
        width, height = other.shape[1] / abs(place.across), other.shape[0] / place.down
        smaller = shrink(other, (round(width), round(height)))
        other, place = smaller, place.then(Placement.resizing(other.shape, smaller.shape))

    left, top, right, bottom = place.overlap(one.shape, other.shape)
    left = max(left, min(round(spot[0]) - _WINDOW // 2, right - _WINDOW))
    top = max(top, min(round(spot[1]) - _WINDOW // 2, bottom - _WINDOW))
    window = one[top : min(bottom, top + _WINDOW), left : min(right, left + _WINDOW)]
    if min(window.shape) < 3 * _TILES:
        return -1
    place = Placement(1, 1, left, top).then(place)
    pulled = place.pull(other, window.shape)
    nudge = refined(smooth(window, 1.2), smooth(pulled, 1.2), Placement(1, 1, 0, 0))
    first = window.astype(np.float32)
    second = (nudge.then(place) if nudge else place).pull(other, window.shape).astype(np.float32)

    def margin(sigma: float) -> float:
        bar = np.interp(np.log(sigma * zoom), np.log(_SCALES), _BARS)
        return float(np.median(_correlations(first, second, sigma, 0.0)) - bar)

    # Coarser detail survives more, but so does the scene: it may only settle a near miss.
    finest = margin(_SCALES[0])
    return margin(_SCALES[1]) if -_NEAR_MISS * zoom < finest < 0 else finest


def in_register(shape: tuple[int, ...], other: tuple[int, ...], place: Placement) -> bool:
    """Whether the two have one size and lie pixel on pixel, near enough."""
    slip = np.abs(np.subtract(place, (1, 1, 0, 0))) * (shape[1], shape[0], 1, 1)
    return shape == other and bool(slip.max() < 0.006 * max(shape))


@kernel
def _correlations(first: np.ndarray, second: np.ndarray, sigma: float, floor: float) -> np.ndarray:
    """Of the detail at one scale, tile by tile. Tiles that are blank in either say nothing."""
    a, b = _detail(first, sigma), _detail(second, sigma)
    height, width = a.shape[0] // _TILES, a.shape[1] // _TILES
    found, count = np.empty(_TILES**2), 0
    for band in range(_TILES):
        sums = np.zeros((3, a.shape[1]), np.float32)
        for y in range(band * height, (band + 1) * height):
            for x in range(a.shape[1]):
                sums[0, x] += a[y, x] * a[y, x]
                sums[1, x] += b[y, x] * b[y, x]
                sums[2, x] += a[y, x] * b[y, x]
        for left in range(0, _TILES * width, width):
            aa = bb = ab = 0.0
            for x in range(left, left + width):
                aa, bb, ab = aa + sums[0, x], bb + sums[1, x], ab + sums[2, x]
            aa, bb, ab = aa / (height * width), bb / (height * width), ab / (height * width)
            if min(aa, bb) > 1e-3:
                found[count] = (ab + floor) / np.sqrt((aa + floor) * (bb + floor))
                count += 1
    return found[:count] if count >= _TILES else np.zeros(1)


@kernel
def _detail(plane: np.ndarray, sigma: float) -> np.ndarray:
    fine, coarse = gaussian(plane, sigma), gaussian(plane, 2 * sigma)
    for y in range(plane.shape[0]):
        for x in range(plane.shape[1]):
            fine[y, x] -= coarse[y, x]
    return fine
