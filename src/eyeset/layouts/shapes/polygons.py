"""Polygons to pixels and back."""

import cv2
import numpy as np


def covering_centres(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The pixels whose centres lie inside Nx2 points, where (0, 0) is the image's corner."""
    height, width = shape
    (x0, y0), (x1, y1) = points.T, np.roll(points, -1, axis=0).T
    centres = np.arange(height) + 0.5
    row, edge = np.nonzero((y0 <= centres[:, None]) != (y1 <= centres[:, None]))
    x = x0[edge] + (centres[row] - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    crossings = np.zeros((height, width + 1), np.uint8)
    np.add.at(crossings, (row, np.clip(np.ceil(x - 0.5), 0, width).astype(int)), 1)
    return np.bitwise_xor.accumulate(crossings[:, :width] & 1, axis=1).view(bool)


def through_pixels(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The pixels inside and on an outline whose corners are the pixels that `points` fall in."""
    canvas = np.zeros(shape, np.uint8)
    corners = np.floor(np.clip(points, -max(shape), 2 * max(shape)) + 0.01).astype(np.int32)
    return cv2.fillPoly(canvas, [corners], (1,)).view(bool)


def traced(region: np.ndarray) -> list[np.ndarray]:
    """One polygon for each piece of a boolean map, which `through_pixels` fills exactly."""
    contours, links = cv2.findContours(region.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    rings = [contour.reshape(-1, 2) for contour in contours]
    parents = np.reshape(links if rings else [], (-1, 4))[:, 3]
    pieces = {number: ring for number, ring in enumerate(rings) if parents[number] < 0}
    holes = [(ring, parent) for ring, parent in zip(rings, parents, strict=True) if parent >= 0]
    for hole, parent in sorted(holes, key=lambda pair: pair[0][:, 1].min()):
        pieces[parent] = _with_hole(pieces[parent], hole)
    return [_corners(ring) for ring in pieces.values()]


def _with_hole(ring: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """A polygon has no holes, so a slit of no width leads down to each one's top."""
    hole = np.roll(hole, -hole[:, 1].argmin(), axis=0)
    above = np.flatnonzero((ring[:, 0] == hole[0, 0]) & (ring[:, 1] <= hole[0, 1]))
    start = above[ring[above, 1].argmax()]
    return np.vstack([ring[: start + 1], hole, hole[:1], ring[start:]])


def _corners(ring: np.ndarray) -> np.ndarray:
    arriving, leaving = ring - np.roll(ring, 1, axis=0), np.roll(ring, -1, axis=0) - ring
    corners = ring[(arriving != leaving).any(axis=1)]
    return corners if len(corners) >= 3 else np.resize(corners if len(corners) else ring, (3, 2))
