"""The eleven parameters as one normal distribution, fitted to a set's masks."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.regions import IRIS, hull
from eyeset.eye.sample import Sample
from eyeset.generators.masks.paper import ATTEMPTS, FRAME, paper_shapes
from eyeset.generators.masks.shapes import Opening, Shapes

# The iris is relative to the frame, and the rest to the iris. Sizes are logarithms.
PARAMETERS = (
    *("iris_x", "iris_y", "iris_r", "pupil_x", "pupil_y", "pupil_r"),
    *Opening._fields,
)

_FEWEST = 3  # rows that must show a parameter, for the paper's not to stand in
_FENCE = 4.0  # deviations from the median: a value beyond is a faulty mask's
_PUPIL_IN_VIEW = 0.6


def measured(sample: Sample) -> np.ndarray:
    """A mask's parameters; NaN for those that it does not show."""
    pupil, iris = sample.geometry.ring() or (None, sample.geometry.iris)
    if iris is None or sample.mask is None:
        return np.full(len(PARAMETERS), np.nan)
    shapes = Shapes(
        pupil or Circle(*[np.nan] * 3), iris, _opening(sample.mask, sample.regions, iris)
    )
    return _vector(shapes, sample.size)


def _opening(mask: np.ndarray, regions: tuple[str, ...], iris: Circle) -> Opening:
    region = hull(mask > 0)
    if "sclera" not in regions or not (region & (mask < IRIS)).any():
        # Only the lids that cut the iris show how far the eye is open.
        rows = np.flatnonzero(region.any(axis=1))
        if "iris" not in regions or not len(rows):
            return Opening(*[np.nan] * 5)
        top, bottom = rows[0] - 0.5, rows[-1] + 0.5
        return Opening(
            np.nan, (top + bottom) / 2 - iris.y, np.nan, (bottom - top) / 2 / iris.r, np.nan
        )
    m = cv2.moments(region.view(np.uint8), binaryImage=True)
    xx, yy, xy = (m[name] / m["m00"] for name in ("mu20", "mu02", "mu11"))
    angle = np.arctan(2 * xy / (xx - yy or 1e-9)) / 2  # of the axis nearest to level
    gap = (xx - yy) * np.cos(2 * angle) + 2 * xy * np.sin(2 * angle)
    along, across = (np.sqrt(2 * max(xx + yy + sign * gap, 1e-3)) / iris.r for sign in (1, -1))
    return Opening(
        m["m10"] / m["m00"] - iris.x, m["m01"] / m["m00"] - iris.y, along, across, np.degrees(angle)
    )


def _vector(shapes: Shapes, frame: tuple[int, int]) -> np.ndarray:
    pupil, iris, opening = shapes
    return np.array(
        [
            *(iris.x / frame[0], iris.y / frame[1], np.log(iris.r / frame[0])),
            *((pupil.x - iris.x) / iris.r, (pupil.y - iris.y) / iris.r, np.log(pupil.r / iris.r)),
            *(opening.x_offset / iris.r, opening.y_offset / iris.r),
            *(np.log(opening.x_ratio), np.log(opening.y_ratio), opening.degree),
        ]
    )


def _shapes(vector: np.ndarray, frame: tuple[int, int]) -> Shapes:
    centre, radius = vector[:2] * frame, np.exp(vector[2]) * frame[0]
    pupil = (*(centre + radius * vector[3:5]), radius * np.exp(vector[5]))
    opening = (*(radius * vector[6:8]), *np.exp(vector[8:10]), vector[10])
    values = np.round([*pupil, *centre, radius, *opening], 3).tolist()
    return Shapes(Circle(*values[:3]), Circle(*values[3:6]), Opening(*values[6:]))


@dataclass(frozen=True)
class Priors:
    mean: np.ndarray
    factor: np.ndarray  # a root of the covariance
    low: np.ndarray
    high: np.ndarray
    rows: np.ndarray  # how many showed each parameter; 0 where it is the paper's
    frame: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, frame: tuple[int, int], rng: np.random.Generator) -> Self:
        """A row that lacks a parameter borrows another row's."""
        papers = np.array([_vector(paper_shapes(rng), FRAME) for _ in range(500)])
        filled, rows = np.tile(vectors, (-(-len(papers) // len(vectors)), 1)), []
        for column, seen, theirs in zip(filled.T, vectors.T, papers.T, strict=True):
            seen = _without_faults(seen[~np.isnan(seen)])
            rows.append(len(seen) if len(seen) >= min(_FEWEST, len(vectors)) else 0)
            missing = ~np.isin(column, seen) | (rows[-1] == 0)
            column[missing] = rng.choice(seen if rows[-1] else theirs, missing.sum())
        values, axes = np.linalg.eigh(np.cov(filled.T))
        factor = axes * np.sqrt(values.clip(0))
        return cls(
            filled.mean(0), factor, filled.min(0), filled.max(0), np.array(rows), np.array(frame)
        )

    def draw(self, rng: np.random.Generator, spread: float, frame: tuple[int, int]) -> Shapes:
        """Within the set's ranges, with the pupil inside the iris and mostly in view."""
        for _ in range(ATTEMPTS):
            vector = self.mean + spread * self.factor @ rng.standard_normal(len(self.mean))
            shapes = _shapes(vector.clip(self.low, self.high), frame)
            if (
                Geometry(shapes.pupil, shapes.iris).ring()
                and shapes.pupil_in_view() >= _PUPIL_IN_VIEW
            ):
                return shapes
        raise EyesetError(
            f"No eye with a visible pupil came up in {ATTEMPTS} draws. "
            "Lower `spread`, or fit the priors on open eyes."
        )


def _without_faults(values: np.ndarray) -> np.ndarray:
    if not len(values):
        return values
    low, middle, high = np.percentile(values, (5, 50, 95))
    return values[np.abs(values - middle) <= _FENCE * (high - low) / 3.3 + 1e-9]
