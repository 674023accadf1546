"""A network's nested chances: HxWx3, of the opening, the iris with its pupil, and the pupil."""

from collections.abc import Iterator

import cv2
import numpy as np

from eyeset.eye.regions import filled, outlines
from eyeset.eye.views import warp

_SQUARE = np.ones((3, 3), np.uint8)
_FAINTEST = 0.1  # a faint iris is worth a close look, which then decides


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """The IoU that two masks drawn with these chances could expect."""
    both = float((one * other).sum())
    return both / (float(one.sum() + other.sum()) - both + 1)


def irises(chances: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Boolean maps of the opening and the iris of each possible eye, the likeliest first."""
    iris = chances[..., 1]
    likely = iris > max(iris.max() / 2, _FAINTEST)
    count, pieces = cv2.connectedComponents(likely.view(np.uint8))
    _, openings = cv2.connectedComponents((likely | (chances[..., 0] > 0.5)).view(np.uint8))
    # A large doubtful patch, such as dark hair, must not outweigh a small sure iris.
    evidence = np.bincount(pieces[likely], iris[likely] ** 6, count)
    for piece in np.argsort(-evidence, kind="stable")[: count - 1]:
        yield openings == openings[pieces == piece][0], pieces == piece


def label_map(chances: np.ndarray, matrix: np.ndarray, frame: tuple[int, int]) -> np.ndarray:
    """The labels of a frame, to whose pixels `matrix` takes those of `chances`."""
    mask = np.zeros(frame[::-1], np.uint8)
    levels = _one_eye(cv2.convertScaleAbs(np.ascontiguousarray(chances), alpha=255))
    x, y, width, height = cv2.boundingRect((levels[..., 0] > 127).view(np.uint8))
    corners = (matrix @ [[x - 1, x + width] * 2, [y - 1] * 2 + [y + height] * 2, [1] * 4])[:2]
    low, high = (np.clip(at, 0, frame).astype(int) for at in (corners.min(1), corners.max(1) + 2))
    if width and (high > low).all():
        to_levels = np.linalg.inv(matrix) @ [[1, 0, low[0]], [0, 1, low[1]], [0, 0, 1]]
        box = mask[low[1] : high[1], low[0] : high[0]]
        for level in cv2.split(warp(levels, to_levels, tuple(high - low), cv2.INTER_LINEAR)):
            box += level > 127
    return mask


def _one_eye(levels: np.ndarray) -> np.ndarray:
    """Without strays and holes: one iris, at most one pupil in it, and the sclera beside it."""
    planes = list(cv2.split(levels))
    iris = filled(levels.shape[:2], outlines(planes[1] > 127)[:1])
    if not iris.any():
        return levels
    for number, plane in enumerate(planes):
        pieces = (filled(plane.shape, [outline]) for outline in outlines(plane > 127))
        kept = 255 * next((p for p in pieces if p[iris].any()), iris & False).view(np.uint8)
        # The chances along its edge stay, since they place it to a fraction of a pixel.
        plane[:] = np.clip(plane, cv2.erode(kept, _SQUARE), cv2.dilate(kept, _SQUARE))
        plane[:] = np.minimum(plane, planes[max(number - 1, 0)])
    return cv2.merge(planes)
