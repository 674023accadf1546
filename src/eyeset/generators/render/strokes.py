"""Smooth lines and spots at fractional positions. Points are x + iy."""

import cv2
import numpy as np

ROUND = np.linspace(0, 2 * np.pi, 49)  # the angles of a closed curve
_BITS = 4


def _fixed_point(points: np.ndarray) -> np.ndarray:
    """Points in sixteenths of a pixel, as OpenCV takes them."""
    return (np.stack([points.real, points.imag], -1) * 2**_BITS).astype(np.int32)


def spot(canvas: np.ndarray, at: complex, radius: float, ink: int) -> None:
    # OpenCV's smoothing adds half a pixel all round, so a smaller spot is drawn fainter.
    ink = round(ink * min(1, radius / 0.8) ** 2)
    centre, inner = _fixed_point(np.array(at)).tolist(), round(max(radius - 0.5, 0.3) * 2**_BITS)
    cv2.circle(canvas, centre, inner, (ink,), cv2.FILLED, cv2.LINE_AA, _BITS)


def patch(canvas: np.ndarray, outline: np.ndarray, ink: int = 255) -> None:
    cv2.fillPoly(canvas, [_fixed_point(outline)], (ink,), cv2.LINE_AA, _BITS)


def lines(canvas: np.ndarray, curves: np.ndarray, width: float, ink: float = 255) -> None:
    """One curve a row. A line thinner than a pixel is drawn fainter."""
    shade = (ink * min(width, 1),)
    cv2.polylines(
        canvas, list(_fixed_point(curves)), False, shade, max(int(width), 1), cv2.LINE_AA, _BITS
    )
