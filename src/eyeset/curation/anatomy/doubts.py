"""What can be wrong with a label map in ways that only a person can mend."""

from collections.abc import Collection

import numpy as np

from eyeset.curation.anatomy.drawing import Drawing


def pupil_outside(eye: Drawing) -> float | None:
    """How much of the pupil is out of the iris, from 0 to 1. None unless both are drawn."""
    iris, pupil = eye.iris, eye.pupil
    if not (iris and pupil):
        return None
    enclosed = not pupil - iris.filled()  # as most are, which spares drawing the hull
    if enclosed or not (outside := pupil - iris.hull()):
        return 0.0
    sclera = eye.sclera.grown(1)
    # The corner of the eye or of the frame may hide the iris's far side.
    if pupil & iris.grown(1) and not pupil & sclera and (arc := iris & sclera):
        return (
            np.count_nonzero(~_within(arc.points(), outside.points(), pupil.points())) / pupil.area
        )
    return outside.area / pupil.area


def _within(arc: np.ndarray, points: np.ndarray, pupil: np.ndarray) -> np.ndarray:
    """Which points of a pupil may be in the circle of which `arc` is a part."""
    if np.linalg.norm(np.ptp(arc, axis=0)) < np.linalg.norm(pupil.mean(0) - arc.mean(0)):
        return np.ones(len(points), bool)  # so short an arc could be of any circle
    terms = np.column_stack([2 * arc, np.ones(len(arc))])
    *centre, constant = np.linalg.lstsq(terms, (arc**2).sum(axis=1))[0]
    return (points**2).sum(axis=1) - 2 * points @ centre < constant


def missing_regions(eye: Drawing, regions: Collection[str]) -> list[str]:
    """The sclera or iris, if labelled in this set and absent here. A lid often hides a pupil."""
    return [name for name in ("sclera", "iris") if name in regions and name not in eye.drawn]
