"""Planting the defects of hand-drawn masks that Golob et al. describe."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import cv2
import numpy as np
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import Index
from eyeset.eye.regions import IRIS, LABELS, NONE, PUPIL, SCLERA, bounding_box, drawn_regions
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Transform
from eyeset.steps.step import Seed

_SPOT_RADIUS = (0.015, 0.05)  # of the square root of the eye's area, as are the other lengths
_EDGE_WIDTH = (0.01, 0.04)


def plant_outliers(mask: np.ndarray, rng: np.random.Generator) -> None:
    """Spots of a label outside the eye."""
    for _ in range(rng.integers(1, 5)):
        _spot(mask, mask == NONE, rng.choice(_drawn(mask)), rng)


def plant_inliers(mask: np.ndarray, rng: np.random.Generator) -> None:
    """Spots of another label, or of none, inside a region."""
    labels = _drawn(mask)
    eye = mask[bounding_box(mask, 1)]
    for _ in range(rng.integers(1, 5)):
        host = rng.choice(labels)
        _spot(eye, eye == host, rng.choice([n for n in (NONE, *labels) if n != host]), rng)


def plant_missing_edges(mask: np.ndarray, rng: np.random.Generator) -> None:
    """A blank band astride the line where two regions meet."""
    half_width = max(_size(mask) * rng.uniform(*_EDGE_WIDTH) / 2, 1)
    eye = mask[bounding_box(mask)]
    outer, inner = (SCLERA, IRIS) if SCLERA in eye and rng.random() < 0.7 else (IRIS, PUPIL)
    to_outer, to_inner = _depth(eye != outer), _depth(eye != inner)
    eye[np.maximum(to_outer, to_inner) <= half_width] = NONE


DEFECTS: dict[str, Callable[[np.ndarray, np.random.Generator], None]] = {
    "outliers": plant_outliers,
    "missing edges": plant_missing_edges,
    "inliers": plant_inliers,
}


def spoil(mask: np.ndarray, kinds: Collection[str], rng: np.random.Generator) -> np.ndarray:
    """A copy of `mask` with these kinds of defect, as far as it has room for them."""
    spoiled = mask.copy()
    for kind in reversed(DEFECTS):  # outliers last: the others work in the eye's own box
        if kind in kinds and spoiled.any():
            DEFECTS[kind](spoiled, rng)
    return spoiled


class Spoil(Transform):
    """Plant the defects of hand-drawn masks, to try repair and audit on."""

    use = "spoil"

    share: float = Field(0.3, ge=0, le=1, description="Share of the masks that get defects.")
    seed: Seed = 0

    def check(self, dataset: Dataset) -> None:
        dataset.holding(self.use, "eyes", "masks").labelled(self.use)

    def apply(self, sample: Sample, rng: np.random.Generator) -> Iterator[Sample]:
        if sample.mask is None:
            yield sample
            return
        kinds: list[str] = []
        if rng.random() < self.share:
            kinds = sorted(rng.choice(list(DEFECTS), rng.integers(1, 4), replace=False).tolist())
        mask = spoil(sample.mask, kinds, rng)
        planted = ", ".join(kinds) if (mask != sample.mask).any() else None
        drawn_by_hand = replace(sample, label_source="provided", geometry_source="mask")
        yield drawn_by_hand.with_mask(mask).noting(spoiled=planted)

    def remark(self, index: Index) -> str:
        return f"Masks spoiled: {len(index) - index['spoiled'].null_count:,}."


def _spot(mask: np.ndarray, room: np.ndarray, label: int, rng: np.random.Generator) -> None:
    """An ellipse of `label`, wholly inside `room`."""
    radius = max(round(_size(mask) * rng.uniform(*_SPOT_RADIUS)), 1)
    places = np.flatnonzero(_depth(room) > radius + 2)
    if len(places):
        y, x = divmod(int(rng.choice(places)), mask.shape[1])
        axes = radius, max(round(radius * rng.uniform(0.5, 1)), 1)
        cv2.ellipse(mask, (x, y), axes, rng.uniform(0, 180), 0, 360, (int(label),), cv2.FILLED)


def _depth(region: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 5)


def _size(mask: np.ndarray) -> float:
    return float(np.sqrt(np.count_nonzero(mask)))


def _drawn(mask: np.ndarray) -> list[int]:
    return [LABELS[region] for region in drawn_regions(mask)]
