"""Where one image lies in another, refined to a small part of a pixel."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numba import njit

_STEPS, _SETTLED = 7, 0.1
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
        back = self.inverse()
        left, right = sorted(round(back.of(x, 0)[0] + 0.5) for x in (-0.5, other[1] - 0.5))
        top, bottom = sorted(round(back.of(0, y)[1] + 0.5) for y in (-0.5, other[0] - 0.5))
        return max(left, 0), max(top, 0), min(right, shape[1]), min(bottom, shape[0])

    def pull(
        self, other: np.ndarray, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR
    ) -> np.ndarray:
        """The other image, in the frame of the one."""
        matrix = np.array([[self.across, 0, self.left], [0, self.down, self.top]], float)
        flags = how | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(other, matrix, shape[::-1], None, flags, cv2.BORDER_REPLICATE)


def refined(one: np.ndarray, other: np.ndarray, guess: Placement) -> Placement | None:
    """The placement near `guess` at which two float32 images differ least, tone aside."""
    found = np.array(guess, np.float64)
    _refine(one, other, found)
    drift = np.abs(found[:2] / guess[:2] - 1).max()
    return Placement(*found.tolist()) if drift < 0.35 else None


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _refine(one: np.ndarray, other: np.ndarray, place: np.ndarray) -> None:
    """Gauss-Newton on the four numbers of `place`, beside a quadratic curve of tone."""
    height, width = one.shape
    stride = max(int(np.sqrt(height * width)) // _POINTS, 1)
    terms = np.empty(8)
    for _ in range(_STEPS):
        normal = np.zeros((7, 8))
        for y in range(1, height - 1, stride):
            v = place[3] + place[1] * y
            for x in range(1 + y % stride, width - 1, stride):
                u = place[2] + place[0] * x
                if not (1 <= u < other.shape[1] - 2 and 1 <= v < other.shape[0] - 2):
                    continue
                seen, tone = _at(other, u, v), one[y, x] / 128
                slope_x = (_at(other, u + 1, v) - _at(other, u - 1, v)) / 2
                slope_y = (_at(other, u, v + 1) - _at(other, u, v - 1)) / 2
                terms[0], terms[1], terms[2], terms[3] = slope_x * x, slope_y * y, slope_x, slope_y
                terms[4], terms[5], terms[6], terms[7] = 1.0, tone, tone * tone, -seen
                # Glints and lettering have slopes that would outvote the rest of the image.
                weight = 1 / (1 + (slope_x * slope_x + slope_y * slope_y) / 25)
                for i in range(7):
                    for j in range(8):
                        normal[i, j] += weight * terms[i] * terms[j]
        for i in range(7):  # Gauss-Jordan: the matrix is positive definite
            for k in range(7):
                if k != i:
                    factor = normal[k, i] / (normal[i, i] + 1e-9)
                    for j in range(8):
                        normal[k, j] -= factor * normal[i, j]
        moved = 0.0
        for i in range(4):
            change = normal[i, 7] / (normal[i, i] + 1e-9)
            place[i] += change
            moved += abs(change) * (width / 2 if i < 2 else 0.5)
        if not moved > _SETTLED:
            return


@njit(cache=True, nogil=True, inline="always")
def _at(image: np.ndarray, x: Any, y: Any) -> Any:
    column, row = int(x), int(y)
    upper = image[row, column] + (x - column) * (image[row, column + 1] - image[row, column])
    row += 1
    lower = image[row, column] + (x - column) * (image[row, column + 1] - image[row, column])
    return lower + (row - y) * (upper - lower)
