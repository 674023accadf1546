"""The eleven parameters, and the mask that they draw."""

from typing import NamedTuple

import numpy as np

from eyeset.eye.geometry import Circle
from eyeset.eye.regions import IRIS, PUPIL, SCLERA

_RIM = np.exp(2j * np.pi * np.arange(64) / 64)


class Opening(NamedTuple):
    """The ellipse between the lids, relative to the iris: pixels, iris radii and degrees."""

    x_offset: float
    y_offset: float
    x_ratio: float
    y_ratio: float
    degree: float

    def holds(self, x: np.ndarray, y: np.ndarray, iris: Circle) -> np.ndarray:
        x, y = x - (iris.x + self.x_offset), y - (iris.y + self.y_offset)
        cos, sin = (float(f(np.radians(self.degree))) / iris.r for f in (np.cos, np.sin))
        along, across = (cos * x + sin * y) / self.x_ratio, (cos * y - sin * x) / self.y_ratio
        return along * along + across * across <= 1

    def box(self, iris: Circle) -> tuple[slice, slice]:
        """The rows and columns that it can reach."""
        cos, sin = (iris.r * f(np.radians(self.degree)) for f in (np.cos, np.sin))
        down = np.hypot(self.x_ratio * sin, self.y_ratio * cos)
        across = np.hypot(self.x_ratio * cos, self.y_ratio * sin)
        return _around(iris.y + self.y_offset, down), _around(iris.x + self.x_offset, across)


def _around(middle: float, reach: float) -> slice:
    return slice(max(int(middle - reach) - 1, 0), max(int(middle + reach) + 2, 0))


class Shapes(NamedTuple):
    pupil: Circle
    iris: Circle
    opening: Opening

    def pupil_in_view(self) -> float:
        """The share of the pupil's edge that is clear of the lids."""
        rim = complex(self.pupil.x, self.pupil.y) + (self.pupil.r + 2) * _RIM
        return float(self.opening.holds(rim.real, rim.imag, self.iris).mean())

    def mask(self, frame: tuple[int, int]) -> np.ndarray:
        mask, box = np.zeros(frame[::-1], np.uint8), self.opening.box(self.iris)
        y = np.arange(frame[1], dtype=np.float32)[box[0], None]
        x = np.arange(frame[0], dtype=np.float32)[box[1]]
        eye = np.full((len(y), len(x)), SCLERA, np.uint8)
        for circle, label in ((self.iris, IRIS), (self.pupil, PUPIL)):
            eye[(x - circle.x) ** 2 <= circle.r**2 - (y - circle.y) ** 2] = label
        mask[box] = eye * self.opening.holds(x, y, self.iris)
        return mask
