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


class Shapes(NamedTuple):
    pupil: Circle
    iris: Circle
    opening: Opening

    def pupil_in_view(self) -> float:
        """The share of the pupil's edge that is clear of the lids."""
        rim = complex(self.pupil.x, self.pupil.y) + (self.pupil.r + 2) * _RIM
        return float(self.opening.holds(rim.real, rim.imag, self.iris).mean())

    def mask(self, frame: tuple[int, int]) -> np.ndarray:
        x, y = np.arange(frame[0], dtype=np.float32), np.arange(frame[1], dtype=np.float32)[:, None]
        mask = np.full(frame[::-1], SCLERA, np.uint8)
        for circle, label in ((self.iris, IRIS), (self.pupil, PUPIL)):
            mask[(x - circle.x) ** 2 <= circle.r**2 - (y - circle.y) ** 2] = label
        return mask * self.opening.holds(x, y, self.iris)
