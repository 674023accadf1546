"""A mask's values as labels. A blend of two values becomes one of the two, never a third."""

from itertools import combinations_with_replacement

import cv2
import numpy as np

from eyeset.files.limits import UnusableError
from eyeset.files.masks.palette import Values
from eyeset.files.masks.raster import BLACK, NOISE, Raster, Value, distance, flat_values

# JPEG keeps brightness sharp and smears colour, so brightness counts for more at an edge.
_TO_LUMA_AND_CHROMA = np.array(
    [(0.299, 0.587, 0.114), (-0.05, -0.1, 0.15), (0.15, -0.125, -0.025)], np.float32
).T
_REACH = 4  # pixels within which an edge finds the regions that meet there
_DOUBT = 18  # how much better a colour has to fit where it is not seen pure so near


class UnknownValuesError(Exception):
    """A mask has areas whose value means nothing in the palette."""


def meaning(value: Value, palette: Values, exactly: bool = False) -> Value | None:
    """The palette's value that `value` stands for, allowing for noise unless it is a label."""
    if value in palette or exactly:
        return value if value in palette else None
    nearest = min(_shades(palette), key=lambda known: distance(known, value))
    return nearest if distance(nearest, value) <= NOISE else None


def to_labels(raster: Raster, palette: Values) -> np.ndarray:
    """The whole label map."""
    if raster.lossy and raster.pixels.any() and raster.holds_labels:
        raise UnusableError("holds small label values, which JPEG does not keep: save it as PNG")
    labels = np.full(raster.shape, palette[BLACK], np.uint8)
    exact = _exact(raster, palette)
    labels[raster.box] = _unblended(raster, palette) if exact is None else exact
    return labels


def _exact(raster: Raster, palette: Values) -> np.ndarray | None:
    """The labels, if every pixel has one of the palette's values."""
    pixels = raster.pixels
    labels, matched = np.zeros(pixels.shape[:2], np.uint8), 0
    for value, label in palette.items():
        if pixels.ndim == 3 or len({*value}) == 1:
            bound = np.array(value[: 3 if pixels.ndim == 3 else 1], np.float64)
            found = cv2.inRange(pixels, bound, bound)
            labels |= np.bitwise_and(found, label)
            if (matched := matched + cv2.countNonZero(found)) == labels.size:
                return labels
    return None


def _unblended(raster: Raster, palette: Values) -> np.ndarray:
    if raster.holds_labels or not all(meaning(value, palette) for value in flat_values(raster)):
        raise UnknownValuesError
    values = _shades(palette)
    pixels = raster.pixels if raster.pixels.ndim == 3 else np.dstack([raster.pixels] * 3)
    colours = np.array(values, np.float64)
    near = [cv2.inRange(pixels, colour - NOISE, colour + NOISE) for colour in colours]
    choice = np.zeros(pixels.shape[:2], np.uint8)
    settled = np.zeros(pixels.shape[:2], bool)
    areas = [cv2.morphologyEx(part, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) for part in near]
    between = np.array([_between_others(colours, number) for number in range(len(values))])
    for number in range(len(values)):
        # A value that two others can blend into is believed only where it fills an area.
        sure = (areas if between[number] else near)[number] > 0
        choice[sure], areas[number] = number, sure.view(np.uint8)
        settled |= sure
    gaps = np.stack([cv2.distanceTransform(1 - area, cv2.DIST_C, 3)[~settled] for area in areas])
    dark = ~colours.any(axis=1)
    # A thin region may have no pure pixel, so a colour that is not seen nearby is allowed at a
    # price, unless noise or a blend could have made it.
    barred = between | dark | raster.lossy
    doubt = np.where(gaps > _REACH, np.where(barred, 1e6, _DOUBT**2)[:, None], 0.0)
    if raster.lossy and raster.pixels.ndim == 3:  # JPEG dims a seam of two colours: it is no hole
        doubt[dark] += (gaps[dark] > 2) * (2 * _DOUBT) ** 2
    choice[~settled] = _nearer_end(pixels[~settled], colours, doubt)
    return np.array([palette[value] for value in values], np.uint8)[choice]


def _shades(palette: Values) -> list[Value]:
    """The values that can be told apart under noise: labels 1 to 3 are as good as black."""
    return [value for value in palette if value == BLACK or distance(value, BLACK) > NOISE]


def _between_others(colours: np.ndarray, number: int) -> bool:
    others = np.delete(colours, number, axis=0)
    return any(
        _blend(colours[number : number + 1], one, other)[1][0] <= NOISE**2
        for one, other in combinations_with_replacement(others, 2)
    )


def _nearer_end(pixels: np.ndarray, colours: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """For each pixel, the main part of the blend of two colours that explains it best.

    `doubt` is what it costs, for each colour and pixel, to take that colour as a part.
    """
    points, ends = pixels @ _TO_LUMA_AND_CHROMA, colours @ _TO_LUMA_AND_CHROMA
    choice, least = np.zeros(len(points), np.uint8), np.full(len(points), np.inf)
    for one, other in combinations_with_replacement(range(len(ends)), 2):
        share, error = _blend(points, ends[one], ends[other])
        error += 1e-3 * np.square(ends[one] - ends[other]).sum() ** 0.5  # ties: the closer pair
        error += doubt[one] + doubt[other]
        better = error < least
        choice[better], least[better] = np.where(share > 0.5, other, one)[better], error[better]
    return choice


def _blend(points: np.ndarray, one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of `other` in the blend nearest to each point, and the squared distance to it."""
    span = other - one
    share = np.clip((points - one) @ span / max(span @ span, 1e-9), 0, 1)
    return share, np.square(points - one - share[:, None] * span).sum(axis=1)
