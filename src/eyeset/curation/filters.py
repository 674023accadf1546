"""Resizing and smoothing for measurement, where speed counts."""

import cv2
import numpy as np

from eyeset.eye.picture import resize


def shrink(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`resize`, several times faster: OpenCV vectorises exact halving, but not other ratios."""
    height, width = pixels.shape[:2]
    while width >= 3 * size[0] and height >= 3 * size[1] and width % 2 == height % 2 == 0:
        width, height = width // 2, height // 2
        pixels = resize(pixels, (width, height))
    return pixels if (width, height) == size else resize(pixels, size)


def smooth(pixels: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur in float32, with a shorter kernel than OpenCV would choose."""
    side = 2 * round(2.6 * sigma) + 1
    return cv2.GaussianBlur(pixels.astype(np.float32, copy=False), (side, side), sigma)
