"""The pixel loop of pupil dilation."""

import numpy as np
from numba import njit

from eyeset.eye.geometry import Circle, ring_depth

_ring_depth = njit(inline="always")(ring_depth)
_TURN = 0.03  # radians between tries, in the search for visible tissue


@njit(cache=True, nogil=True, fastmath={"contract", "arcp"}, error_model="numpy")
def warp(
    image: np.ndarray,
    mask: np.ndarray,
    visible: np.ndarray,
    old: Circle,
    new: Circle,
    iris: Circle,
    bilinear: bool,
    image_out: np.ndarray,
    mask_out: np.ndarray,
) -> None:
    """Move the pupil's edge from `old` to `new`. Only `visible` pixels are read or written."""
    height, width, channels = image.shape
    for y in range(height):
        for x in range(width):
            if not visible[y, x] or (x - iris.x) ** 2 + (y - iris.y) ** 2 >= iris.r**2:
                continue
            # A pixel keeps its angle and its depth on the rubber sheet; the pupil just scales.
            depth = max(_ring_depth(x, y, new, iris), 0.0)
            scale = (old.r + depth * (iris.r - old.r)) / (new.r + depth * (iris.r - new.r))
            cx, cy = old.x + depth * (iris.x - old.x), old.y + depth * (iris.y - old.y)
            dx = scale * (x - new.x - depth * (iris.x - new.x))
            dy = scale * (y - new.y - depth * (iris.y - new.y))
            sx, sy = cx + dx, cy + dy
            if not _sees(visible, sx, sy):
                sx, sy = _nearest_visible(visible, cx, cy, dx, dy, x, y)

            x0, y0 = int(np.floor(sx)), int(np.floor(sy))
            inner = 0 <= x0 < width - 1 and 0 <= y0 < height - 1
            nx, ny = int(sx + 0.5), int(sy + 0.5)
            if not (
                bilinear
                and inner
                and visible[y0, x0] & visible[y0, x0 + 1]
                and visible[y0 + 1, x0] & visible[y0 + 1, x0 + 1]
            ):
                mask_out[y, x] = mask[ny, nx]
                for c in range(channels):
                    image_out[y, x, c] = image[ny, nx, c]
                continue
            fx, fy = sx - x0, sy - y0
            weights = ((1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy)
            for c in range(channels):
                value = 0.5
                for k in range(4):
                    value += weights[k] * image[y0 + k // 2, x0 + k % 2, c]
                image_out[y, x, c] = value
            # Labels vote by the same weights, so an enlarged pupil's edge is not a staircase.
            label, against, rival = mask[ny, nx], 0.0, mask[ny, nx]
            for k in range(4):
                if mask[y0 + k // 2, x0 + k % 2] != label:
                    against, rival = against + weights[k], mask[y0 + k // 2, x0 + k % 2]
            mask_out[y, x] = rival if against > 0.5 else label


@njit(inline="always")
def _sees(visible: np.ndarray, x: float, y: float) -> bool:
    height, width = visible.shape
    return (
        -0.5 < x < width - 0.5 and -0.5 < y < height - 0.5 and visible[int(y + 0.5), int(x + 0.5)]
    )


@njit
def _nearest_visible(
    visible: np.ndarray, cx: float, cy: float, dx: float, dy: float, x: float, y: float
) -> tuple[float, float]:
    """Stand in for tissue under a lid with tissue at the same depth, mirrored at the lid's edge."""
    arm, step, turn = complex(dx, dy), np.exp(1j * _TURN), 1 + 0j
    for _ in range(int(np.pi / _TURN)):
        turn *= step
        for way in (turn, turn.conjugate()):
            edge = arm * way
            if _sees(visible, cx + edge.real, cy + edge.imag):
                beyond = edge * way
                point = beyond if _sees(visible, cx + beyond.real, cy + beyond.imag) else edge
                return cx + point.real, cy + point.imag
    return float(x), float(y)
