"""Label maps, and what they do and do not say."""

from collections.abc import Collection

import cv2
import numpy as np

NONE, SCLERA, IRIS, PUPIL = range(4)
LABELS = {"sclera": SCLERA, "iris": IRIS, "pupil": PUPIL}
REGIONS = tuple(LABELS)
COLOURS = np.array([(0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)], np.uint8)

Box = tuple[slice, slice]


def in_order(regions: Collection[str]) -> tuple[str, ...]:
    """`regions` from the outside in."""
    return tuple(region for region in REGIONS if region in regions)


def drawn_regions(mask: np.ndarray) -> tuple[str, ...]:
    """The regions that have at least one pixel."""
    eye = mask[bounding_box(mask)]
    return tuple(region for region, label in LABELS.items() if (eye == label).any())


def known_regions(mask: np.ndarray, labelled: Collection[str]) -> tuple[str, ...]:
    """The regions that a mask speaks for, in a set that labels `labelled`."""
    return known_among(drawn_regions(mask), labelled)


def known_among(drawn: Collection[str], labelled: Collection[str]) -> tuple[str, ...]:
    """The same, from the regions that the mask draws.

    An iris with no pupil drawn has an unknown pupil: it was more likely too dark to see.
    """
    known = {*labelled, *drawn}
    if "iris" in drawn and "pupil" not in drawn:
        known.discard("pupil")
    return in_order(known)


def bounding_box(mask: np.ndarray, margin: int = 0) -> Box:
    """The rows and columns that hold every non-zero pixel, widened by `margin`."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (
        slice(max(y - margin, 0), y + height + margin),
        slice(max(x - margin, 0), x + width + margin),
    )


def outlines(region: np.ndarray) -> list[np.ndarray]:
    """The outer contours of a boolean map, largest first."""
    found, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return sorted(found, key=cv2.contourArea, reverse=True)


def main_outlines(region: np.ndarray, share: float = 0.05) -> list[np.ndarray]:
    """The outer contours that are not specks: each holds `share` of the largest, or more."""
    found = outlines(region)
    least = share * cv2.contourArea(found[0]) if found else 0
    return [outline for outline in found if cv2.contourArea(outline) >= least]


def filled(shape: tuple[int, ...], contours: list[np.ndarray]) -> np.ndarray:
    """A boolean map of everything inside `contours`."""
    canvas = np.zeros(shape, np.uint8)
    cv2.drawContours(canvas, contours, -1, (1,), cv2.FILLED)
    return canvas.view(bool)


def hull(region: np.ndarray) -> np.ndarray:
    """The convex hull of a boolean map, specks aside."""
    pieces = main_outlines(region)
    return filled(region.shape, [cv2.convexHull(np.vstack(pieces))] if pieces else [])


def grown(region: np.ndarray, reach: int) -> np.ndarray:
    return cv2.dilate(region.view(np.uint8), _square(reach)).view(bool)


def shrunk(region: np.ndarray, reach: int) -> np.ndarray:
    return cv2.erode(region.view(np.uint8), _square(reach)).view(bool)


def _square(reach: int) -> np.ndarray:
    return np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)  # separable, so far faster than a disc


def possible_labels(mask: np.ndarray, regions: Collection[str]) -> np.ndarray:
    """For each pixel, a bit for every label that it might truly have.

    An unlabelled region is unknown, not background: it may lie under any 0. An unlabelled
    pupil may also have been painted as iris, but it cannot lie outside a labelled iris.
    """
    possible = np.left_shift(1, mask, dtype=np.uint8)
    blank = mask == NONE
    for region in ("sclera", "iris"):
        if region not in regions:
            possible[blank] |= 1 << LABELS[region]
    if "pupil" not in regions:
        possible[hull(mask == IRIS) if "iris" in regions else blank] |= 1 << PUPIL
    return possible
