"""Masks from eleven parameters: two circles behind an ellipse (Putri et al.)."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, PUPIL, REGIONS, SCLERA
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Source
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Seed

WIDTH, HEIGHT = 640, 480

_ATTEMPTS = 1000
_RIM = np.exp(2j * np.pi * np.arange(64) / 64)
_PREVIEW_GREYS = np.array([150, 210, 90, 10], np.uint8)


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


def sample_parameters(
    rng: np.random.Generator, spread: float = 1.0
) -> tuple[Circle, Circle, Opening]:
    """A pupil, iris and opening from CASIA-Thousand's statistics, with the pupil in full view."""

    def normal(mean: float, deviation: float, low: float, high: float) -> float:
        while not low <= (value := rng.normal(mean, spread * deviation)) <= high:
            pass
        return round(value, 3)

    for _ in range(_ATTEMPTS):
        iris = Circle(
            normal(360.28, 48.85, 135.35, 546.27),
            normal(222.28, 42.11, 70.17, 384.45),
            normal(94.57, 7.41, 70, 120),
        )
        pupil = Circle(
            round(iris.x + normal(2.9, 2.5, -9, 9), 3),
            round(iris.y + normal(0.4, 2.5, -9, 9), 3),
            normal(35.87, 8.03, 20, min(60, 0.7 * iris.r)),
        )
        x_ratio, y_ratio = normal(2.08, 0.16, 1.3, 2.5), normal(0.76, 0.1, 0.4, 1.1)
        opening = Opening(
            normal(-2.59, 17.24, -x_ratio * iris.r / 2, x_ratio * iris.r / 2),
            normal(8.03, 9.5, -y_ratio * iris.r / 2, y_ratio * iris.r / 2),
            x_ratio,
            y_ratio,
            normal(2.24, 4.07, -15, 15),
        )
        rim = complex(pupil.x, pupil.y) + (pupil.r + 2) * _RIM
        if opening.holds(rim.real, rim.imag, iris).all():
            return pupil, iris, opening
    raise EyesetError(f"No eye with a visible pupil came up in {_ATTEMPTS} draws. Lower `spread`.")


def draw_mask(pupil: Circle, iris: Circle, opening: Opening) -> np.ndarray:
    x, y = np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32)[:, None]
    mask = np.full((HEIGHT, WIDTH), SCLERA, np.uint8)
    for circle, label in ((iris, IRIS), (pupil, PUPIL)):
        mask[(x - circle.x) ** 2 <= circle.r**2 - (y - circle.y) ** 2] = label
    return mask * opening.holds(x, y, iris)


class Masks(Source):
    """Sample 640x480 masks from the 11 parameters of Putri et al.

    Each row's image is only a flat preview: `synthesize` turns the masks into eyes.
    """

    use = "masks"
    content = "masks"

    count: int = Field(100, ge=1, le=100_000_000, description="Masks to draw.")
    spread: float = Field(
        1.0, gt=0, le=10, description="Factor on the paper's deviations. Its ranges still hold."
    )
    seed: Seed = 0

    def size(self) -> int:
        return self.count

    def make(self, number: int) -> Sample:
        pupil, iris, opening = sample_parameters(rng_for(self.use, self.seed, number), self.spread)
        mask = draw_mask(pupil, iris, opening)
        return Sample(
            id=f"mask-{self.seed}-{number:06d}",
            picture=Picture(_PREVIEW_GREYS.take(mask)),
            labels=Picture(mask),
            regions=REGIONS,
            geometry=Geometry(pupil, iris),
            geometry_source="exact",
            origin="generated",
            label_source="exact",
            extra=opening._asdict(),
        )
