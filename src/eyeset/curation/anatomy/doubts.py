"""What can be wrong with a label map in ways that only a person can mend."""

from collections.abc import Collection

import numpy as np

from eyeset.curation.anatomy.pieces import grown
from eyeset.eye.regions import IRIS, PUPIL, SCLERA, bounding_box, hull


def pupil_outside(mask: np.ndarray) -> float | None:
    """How much of the pupil is out of the iris, from 0 to 1. None unless both are drawn."""
    eye = mask[bounding_box(mask)]
    iris, pupil = eye == IRIS, eye == PUPIL
    if not (iris.any() and pupil.any()):
        return None
    inside = hull(iris)[pupil]
    if not inside.all():  # the corner of the eye or of the frame may hide the iris's far side
        sclera = grown(eye == SCLERA, 1)
        behind_iris = (grown(iris, 1) & pupil).any() and not (sclera & pupil).any()
        if behind_iris and (iris & sclera).any():
            inside |= _within(np.argwhere(iris & sclera), np.argwhere(pupil))
    return 1 - float(inside.mean())


def _within(arc: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Which points may be in the circle of which `arc` is a part."""
    if np.linalg.norm(np.ptp(arc, axis=0)) < np.linalg.norm(points.mean(0) - arc.mean(0)):
        return np.ones(len(points), bool)  # so short an arc could be of any circle
    terms = np.column_stack([2 * arc, np.ones(len(arc))])
    *centre, constant = np.linalg.lstsq(terms, (arc**2).sum(axis=1))[0]
    return (points**2).sum(axis=1) - 2 * points @ centre < constant


def missing_regions(mask: np.ndarray, regions: Collection[str]) -> list[str]:
    """The sclera or iris, if labelled in this set and absent here. A lid often hides a pupil."""
    eye = mask[bounding_box(mask)]
    expected = (("sclera", SCLERA), ("iris", IRIS))
    return [name for name, label in expected if name in regions and not (eye == label).any()]
