"""The paper's priors, from CASIA-Thousand."""

import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle
from eyeset.generators.masks.shapes import Opening, Shapes

FRAME = (640, 480)
ATTEMPTS = 1000


def paper_shapes(rng: np.random.Generator, spread: float = 1.0) -> Shapes:
    """A pupil, iris and opening from CASIA-Thousand's statistics, with the pupil in full view."""

    def normal(mean: float, deviation: float, low: float, high: float) -> float:
        while not low <= (value := rng.normal(mean, spread * deviation)) <= high:
            pass
        return round(value, 3)

    for _ in range(ATTEMPTS):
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
        if (shapes := Shapes(pupil, iris, opening)).pupil_in_view() == 1:
            return shapes
    raise EyesetError(f"No eye with a visible pupil came up in {ATTEMPTS} draws. Lower `spread`.")
