"""The pupil and iris as circles, and how to find them in a label map."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA, bounding_box, main_outlines


class Circle(NamedTuple):
    """In pixels. The centre of the top left pixel is (0, 0)."""

    x: float
    y: float
    r: float


@dataclass(frozen=True)
class Geometry:
    """Either circle is None where unknown."""

    pupil: Circle | None = None
    iris: Circle | None = None

    @property
    def dilation(self) -> float | None:
        """Pupil radius over iris radius."""
        return self.pupil.r / self.iris.r if self.pupil and self.iris else None

    def ring(self) -> tuple[Circle, Circle] | None:
        """Pupil and iris, if both are known and the one lies inside the other."""
        pupil, iris = self.pupil, self.iris
        if pupil and iris and math.hypot(pupil.x - iris.x, pupil.y - iris.y) + pupil.r < iris.r:
            return pupil, iris
        return None


def ring_depth(x: Any, y: Any, pupil: Circle, iris: Circle) -> Any:
    """Where points lie on the rubber sheet: 0 on the pupil's edge, 1 on the iris's.

    Solves for the circle, between the two, that passes through each point.
    """
    dx, dy, dr = iris.x - pupil.x, iris.y - pupil.y, iris.r - pupil.r
    px, py = x - pupil.x, y - pupil.y
    a = dr * dr - dx * dx - dy * dy
    b = pupil.r * dr + px * dx + py * dy
    c = px * px + py * py - pupil.r * pupil.r
    return (np.sqrt(np.abs(b * b + a * c)) - b) / a


def fit_geometry(mask: np.ndarray) -> Geometry:
    """The circles that a label map shows, allowing for what the lids hide."""
    rows, columns = bounding_box(mask)
    disc = mask[rows, columns] >= IRIS
    box = bounding_box(disc, 1)
    eye = mask[rows, columns][box].copy()
    corner = columns.start + box[1].start, rows.start + box[0].start
    iris = _fit_circle(eye, disc[box], SCLERA, corner) if (eye == IRIS).any() else None
    return Geometry(_fit_circle(eye, eye == PUPIL, IRIS, corner), iris)


def _fit_circle(
    eye: np.ndarray, region: np.ndarray, surround: int, corner: tuple[int, int]
) -> Circle | None:
    """The circle that holds `region` and follows its edge wherever no lid cuts it."""
    from eyeset.eye.circles import fitted

    pieces = main_outlines(region, 0.3)  # a stray dab can be a fair part of a small pupil
    if not pieces or len(pieces[0]) < 8:
        return None
    outline = np.concatenate(pieces).reshape(-1, 2)
    middle, least = cv2.minEnclosingCircle(outline)
    centre, radius = fitted(outline, eye, surround, complex(*middle), least)
    # The outline runs through the innermost pixels' centres, half a pixel inside the edge.
    x, y = corner[0] + centre.real, corner[1] + centre.imag
    return Circle(round(x, 3), round(y, 3), round(radius + 0.5, 3))
