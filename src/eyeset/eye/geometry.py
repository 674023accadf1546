"""The pupil and iris as circles, and how to find them in a label map."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA, bounding_box, main_outlines

_OUTLINE_POINTS = 96
_TRIPLES = np.array(list(combinations(range(0, _OUTLINE_POINTS, 8), 3))).T
_NEIGHBOURS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])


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
    eye = np.pad(mask[rows, columns], 1)
    corner = np.array([columns.start - 1, rows.start - 1])
    iris = _fit_circle(eye, eye >= IRIS, SCLERA, corner) if (eye == IRIS).any() else None
    return Geometry(_fit_circle(eye, eye == PUPIL, IRIS, corner), iris)


def _fit_circle(
    eye: np.ndarray, region: np.ndarray, surround: int, corner: np.ndarray
) -> Circle | None:
    """The circle that holds `region` and follows its edge wherever no lid cuts it."""
    pieces = main_outlines(region, 0.3)  # a stray dab can be a fair part of a small pupil
    if not pieces or len(pieces[0]) < 8:
        return None
    outline = np.vstack(pieces).reshape(-1, 2)
    around = outline[:, None] + _NEIGHBOURS
    uncut = (eye[around[..., 1], around[..., 0]] == surround).any(axis=1)
    edge = outline[uncut] if uncut.mean() > 0.25 else outline
    middle, least = cv2.minEnclosingCircle(outline)
    edge_points, all_points = (_evenly(points) - complex(*middle) for points in (edge, outline))

    # Lids can hide over half a circle, but the flat side of an off-axis iris looks much the
    # same. So a circle well beyond the region is believed only if the edge is truly its arc.
    centre, radius = _least_squares(edge_points)
    misses = np.abs(np.abs(edge_points - centre) - radius)
    holds_all = np.abs(all_points - centre).max() < radius + 1
    if not (holds_all and misses.max() < 0.8 and radius < 1.5 * least):
        centre, radius = _consensus(edge_points, all_points, least)
    x, y = corner + middle + np.array([centre.real, centre.imag])
    # The outline runs through the innermost pixels' centres, half a pixel inside the edge.
    return Circle(round(float(x), 3), round(float(y), 3), round(float(radius) + 0.5, 3))


def _consensus(edge: np.ndarray, outline: np.ndarray, least: float) -> tuple[complex, float]:
    """Of the circles little larger than the enclosing one, that which most of the edge follows."""
    largest, slack = 1.06 * least, 0.7 + 0.02 * least
    centres, radii = _circumcircles(*edge[_TRIPLES])
    centres, radii = (
        np.append(centres[radii < largest], 0j),
        np.append(radii[radii < largest], least),
    )
    misses = np.abs(np.abs(edge - centres[:, None]) - radii[:, None])
    beyond = np.abs(outline - centres[:, None]) - radii[:, None]
    best = np.argmin(np.minimum(misses, slack).sum(1) + np.clip(beyond - slack, 0, None).sum(1))
    near = edge[misses[best] < slack]
    if len(near) >= 12 and (refined := _least_squares(near))[1] < largest:
        return refined
    return centres[best], radii[best]


def _evenly(points: np.ndarray) -> np.ndarray:
    chosen = points[np.arange(_OUTLINE_POINTS) * len(points) // _OUTLINE_POINTS]
    return chosen[:, 0] + 1j * chosen[:, 1]


def _circumcircles(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(divide="ignore", invalid="ignore"):
        w = (c - a) / (b - a)
        offset = (b - a) * (w - np.abs(w) ** 2) / (2j * w.imag)
    return a + offset, np.abs(offset)


def _least_squares(points: np.ndarray) -> tuple[complex, float]:
    terms = np.column_stack([2 * points.real, 2 * points.imag, np.ones(len(points))])
    x, y, constant = np.linalg.lstsq(terms, np.abs(points) ** 2)[0]
    return complex(x, y), np.sqrt(constant + x * x + y * y)
