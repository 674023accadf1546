"""What can be wrong with a label map in ways that only a person can mend."""

from collections.abc import Collection

import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA, bounding_box, hull


def pupil_outside(mask: np.ndarray) -> float | None:
    """How much of the pupil is out of the iris, from 0 to 1. None unless both are drawn."""
    eye = mask[bounding_box(mask)]
    iris, pupil = eye == IRIS, eye == PUPIL
    if not (iris.any() and pupil.any()):
        return None
    return 1 - float(hull(iris)[pupil].mean())


def missing_regions(mask: np.ndarray, regions: Collection[str]) -> list[str]:
    """The sclera or iris, if labelled in this set and absent here. A lid often hides a pupil."""
    eye = mask[bounding_box(mask)]
    expected = (("sclera", SCLERA), ("iris", IRIS))
    return [name for name, label in expected if name in regions and not (eye == label).any()]
