"""Resizing and smoothing for measurement, where speed counts."""

import numpy as np
from numba import njit, uint64

from eyeset.eye.picture import resize

# On thumbnails, a chain of array calls spends its time on handing the interpreter between threads.
kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


def shrink(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`resize`, several times faster: OpenCV vectorises exact halving, but not other ratios."""
    height, width = pixels.shape[:2]
    while width >= 3 * size[0] and height >= 3 * size[1] and width % 2 == height % 2 == 0:
        width, height = width // 2, height // 2
        pixels = resize(pixels, (width, height))
    return pixels if (width, height) == size else resize(pixels, size)


def smooth(pixels: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur in float32."""
    return gaussian(np.ascontiguousarray(pixels, np.float32), float(sigma))


@kernel
def gaussian(plane: np.ndarray, sigma: float) -> np.ndarray:
    """`smooth`, for other kernels to call on a float32 plane. Its edges are mirrors."""
    height, width = plane.shape
    reach = round(2.5 * sigma) | 1
    weights, total = np.empty(reach + 1, np.float32), 0.0
    for k in range(reach + 1):
        weights[k] = np.exp(-0.5 * (k / sigma) ** 2) if k else 0.5  # the middle is its own pair
        total += 2 * weights[k]
    for k in range(reach + 1):
        weights[k] /= total
    pitch = width + 2 * reach
    padded = np.empty((height + 2 * reach + 1, pitch), np.float32)
    for row in range(len(padded)):
        y = _mirrored(row - reach, height)
        for x in range(width):  # an unsigned index cannot wrap round, so this vectorises
            padded[row, uint64(reach + x)] = plane[y, x]
        for k in range(reach):
            padded[row, k] = plane[y, _mirrored(k - reach, width)]
            padded[row, reach + width + k] = plane[y, _mirrored(width + k, width)]
    rows = _convolved(_convolved(padded.ravel(), weights, pitch), weights, 1)
    blurred = np.empty_like(plane)
    for y in range(height):
        for x in range(width):
            blurred[y, x] = rows[uint64(y * pitch + x)]
    return blurred


@kernel
def _convolved(values: np.ndarray, weights: np.ndarray, step: int) -> np.ndarray:
    """With a symmetric kernel whose taps are `step` apart, two pairs of them at a pass."""
    middle = (len(weights) - 1) * step
    sums = np.zeros(len(values) - 2 * middle, np.float32)
    for k in range(0, len(weights), 2):
        near, far = weights[k], weights[k + 1]
        a, b = values[middle - k * step :], values[middle + k * step :]
        c, d = values[middle - k * step - step :], values[middle + k * step + step :]
        for at in range(len(sums)):
            sums[at] += near * (a[at] + b[at]) + far * (c[at] + d[at])
    return sums


@kernel
def between(plane: np.ndarray, x: float, y: float) -> float:
    """The value between four pixels. Beyond the plane, its edge is drawn out."""
    height, width = plane.shape
    x, y = min(max(x, 0), width - 1.001), min(max(y, 0), height - 1.001)
    left, top, one = uint64(x), uint64(y), uint64(1)
    across, down = x - left, y - top
    upper = plane[top, left] + across * (plane[top, left + one] - plane[top, left])
    top += one
    lower = plane[top, left] + across * (plane[top, left + one] - plane[top, left])
    return upper + down * (lower - upper)


@kernel
def looked_up(greys: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`table[greys]`, for a float32 table."""
    plane = np.empty(greys.shape, np.float32)
    for y in range(greys.shape[0]):
        for x in range(greys.shape[1]):
            plane[y, x] = table[greys[y, x]]
    return plane


@kernel
def _mirrored(at: int, size: int) -> int:
    return max(min(abs(at), 2 * size - 2 - at, size - 1), 0)
