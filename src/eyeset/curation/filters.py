"""Resizing and smoothing for measurement, where speed counts."""

import numpy as np
from numba import uint64

from eyeset.eye.compiled import inlined, kernel
from eyeset.eye.picture import resize

# On thumbnails, a chain of array calls spends its time on handing the interpreter between threads.
# Kernels keep to plain loops, which compile several times faster than expressions on arrays.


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
    rows = _convolved(_convolved(padded.ravel(), weights, pitch), weights, np.int64(1))
    blurred = np.empty_like(plane)
    for y in range(height):
        for x in range(width):
            blurred[y, x] = rows[uint64(y * pitch + x)]
    return blurred


@kernel
def _convolved(values: np.ndarray, weights: np.ndarray, step: int | np.int64) -> np.ndarray:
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
def sampled(
    plane: np.ndarray,
    corner: tuple[float, float],
    step: tuple[float, float],
    shape: tuple[int, int],
) -> np.ndarray:
    """Values on a grid that starts at (x, y) `corner`. Beyond the plane, its edge is drawn out."""
    height, width = plane.shape
    lefts, shares = np.empty(shape[1], np.uint32), np.empty(shape[1], np.float32)
    for column in range(shape[1]):
        x = min(max(corner[0] + step[0] * column, 0), width - 1.001)
        lefts[column], shares[column] = int(x), x - int(x)
    grid, line = np.empty(shape, np.float32), np.empty(width, np.float32)
    for row in range(shape[0]):
        y = min(max(corner[1] + step[1] * row, 0), height - 1.001)
        top, down = int(y), np.float32(y - int(y))
        for at in range(width):
            line[at] = plane[top, at] + down * (plane[top + 1, at] - plane[top, at])
        for column in range(shape[1]):
            left, right = line[lefts[column]], line[lefts[column] + uint64(1)]
            grid[row, column] = left + shares[column] * (right - left)
    return grid


@kernel
def looked_up(greys: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`table[greys]`, for a float32 table."""
    plane = np.empty(greys.shape, np.float32)
    for y in range(greys.shape[0]):
        for x in range(greys.shape[1]):
            plane[y, x] = table[greys[y, x]]
    return plane


@inlined
def _mirrored(at: int, size: int) -> int:
    return max(min(abs(at), 2 * size - 2 - at, size - 1), 0)
