"""Where one image lies in another, refined to a small part of a pixel."""

from typing import NamedTuple

import cv2
import numpy as np
from numba import uint64

from eyeset.eye.compiled import kernel

_STEPS, _SETTLED = 7, 0.1
_DRIFT = 0.35  # of the scale
_POINTS = 22  # a side of the grid on which the two are compared


class Placement(NamedTuple):
    """The point (x, y) of one image is at (left + across x, top + down y) of the other."""

    across: float  # negative for a mirror image
    down: float
    left: float
    top: float

    @classmethod
    def resizing(cls, shape: tuple[int, ...], other: tuple[int, ...]) -> "Placement":
        across, down = other[1] / shape[1], other[0] / shape[0]
        return cls(across, down, (across - 1) / 2, (down - 1) / 2)

    @property
    def zoom(self) -> float:
        return float(np.sqrt(abs(self.across * self.down)))

    def of(self, x: float, y: float) -> tuple[float, float]:
        return self.left + self.across * x, self.top + self.down * y

    def then(self, onward: "Placement") -> "Placement":
        left, top = onward.of(self.left, self.top)
        return Placement(self.across * onward.across, self.down * onward.down, left, top)

    def inverse(self) -> "Placement":
        across, down, left, top = self
        return Placement(1 / across, 1 / down, -left / across, -top / down)

    def overlap(self, shape: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the part of the one that the other also shows."""
        return overlap(np.array(self, np.float64), shape, other)

    def pull(
        self, other: np.ndarray, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR
    ) -> np.ndarray:
        """The other image, in the frame of the one."""
        matrix = np.array([[self.across, 0, self.left], [0, self.down, self.top]], float)
        flags = how | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(other, matrix, shape[::-1], None, flags, cv2.BORDER_REPLICATE)


@kernel
def overlap(
    place: np.ndarray, shape: tuple[int, ...], other: tuple[int, ...]
) -> tuple[int, int, int, int]:
    """`Placement.overlap`, for other kernels to call."""
    across, down, left, top = place
    x, other_x = (-0.5 - left) / across + 0.5, (other[1] - 0.5 - left) / across + 0.5
    y, other_y = (-0.5 - top) / down + 0.5, (other[0] - 0.5 - top) / down + 0.5
    return (
        max(round(min(x, other_x)), 0),
        max(round(y), 0),
        min(round(max(x, other_x)), shape[1]),
        min(round(other_y), shape[0]),
    )


def refined(one: np.ndarray, other: np.ndarray, guess: Placement) -> Placement | None:
    """The placement near `guess` at which two float32 images differ least, tone aside."""
    place = np.array(guess, np.float64)
    return Placement(*place.tolist()) if refine(one, other, place) else None


@kernel
def refine(one: np.ndarray, other: np.ndarray, place: np.ndarray) -> bool:
    """`refined`, in place. False, with `place` as it was, if the search runs away."""
    found = place.copy()
    _descend(one, other, found)
    near = abs(found[0] / place[0] - 1) < _DRIFT and abs(found[1] / place[1] - 1) < _DRIFT
    if not (near and abs(found[2]) + abs(found[3]) < other.size + one.size):
        return False
    for i in range(4):
        place[i] = found[i]
    return True


@kernel
def _descend(one: np.ndarray, other: np.ndarray, place: np.ndarray) -> None:
    """Gauss-Newton on the four numbers of `place`, beside a quadratic curve of tone."""
    height, width = one.shape
    stride = max(int(np.sqrt(height * width)) // _POINTS, 1)
    terms = np.empty((8, (height // stride + 1) * (width // stride + 1)), np.float32)
    for _ in range(_STEPS):
        count = 0
        for y in range(1, height - 1, stride):
            v = place[3] + place[1] * y
            for x in range(1 + y % stride, width - 1, stride):
                u = place[2] + place[0] * x
                if not (1 <= u < other.shape[1] - 2 and 1 <= v < other.shape[0] - 2):
                    continue
                seen, slope_x, slope_y = _sloped(other, u, v)
                # Glints and lettering have slopes that would outvote the rest of the image.
                weight = 1 / np.sqrt(1 + (slope_x * slope_x + slope_y * slope_y) / 25)
                tone = one[y, x] / 128
                terms[0, count], terms[1, count] = weight * slope_x * x, weight * slope_y * y
                terms[2, count], terms[3, count] = weight * slope_x, weight * slope_y
                terms[4, count], terms[5, count] = weight, weight * tone
                terms[6, count], terms[7, count] = weight * tone * tone, weight * -seen
                count += 1
        moved, changes = 0.0, _least_squares(terms, count)
        for i in range(4):
            place[i] += changes[i]
            moved += abs(changes[i]) * (width / 2 if i < 2 else 0.5)
        if not moved > _SETTLED:
            return


@kernel
def _sloped(plane: np.ndarray, x: float, y: float) -> tuple[float, float, float]:
    """The value and its slopes, at a point two pixels or more inside the plane."""
    left, top = int(x), int(y)
    value = slope_x = slope_y = 0.0
    for row in range(top, top + 2):
        for column in range(left, left + 2):
            share = (1 - abs(y - row)) * (1 - abs(x - column))
            r, c, one = uint64(row), uint64(column), uint64(1)
            value += share * plane[r, c]
            slope_x += share * (plane[r, c + one] - plane[r, c - one])
            slope_y += share * (plane[r + one, c] - plane[r - one, c])
    return value, slope_x / 2, slope_y / 2


@kernel
def _least_squares(terms: np.ndarray, count: int) -> np.ndarray:
    """How much of each row best makes up the last, over the first `count` columns."""
    size = len(terms) - 1
    normal = np.empty((size + 1, size + 1))
    for i in range(size):
        for j in range(i, size + 1):
            total = 0.0
            for at in range(count):
                total += np.float64(terms[i, at]) * terms[j, at]
            normal[i, j] = normal[j, i] = total
    for i in range(size):  # Gauss-Jordan: the matrix is positive definite
        pivot = normal[i, i] + 1e-9
        for j in range(size + 1):
            normal[i, j] /= pivot
        for k in range(size):
            factor = normal[k, i] if k != i else 0
            for j in range(size + 1):
                normal[k, j] -= factor * normal[i, j]
    return normal[:size, size]
