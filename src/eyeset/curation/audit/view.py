"""A sample, decoded once for all the measures."""

from typing import NamedTuple

import cv2
import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle
from eyeset.eye.picture import grey
from eyeset.eye.regions import PUPIL, bounding_box
from eyeset.eye.sample import Sample


class View(NamedTuple):
    sample: Sample
    grey: np.ndarray
    iris: Circle | None  # the row's own, or a guess from whatever else is labelled

    @classmethod
    def of(cls, sample: Sample) -> "View":
        """Raises an EyesetError if the row cannot be read."""
        for name, pixels in (("image", sample.raw), ("mask", sample.mask)):
            if pixels is not None and pixels.shape[1::-1] != sample.size:
                found, wanted = (f"{w}x{h}" for w, h in (pixels.shape[1::-1], sample.size))
                raise EyesetError(f"the {name} is {found}, but the index says {wanted}")
        if sample.mask is not None and (sample.mask.ndim != 2 or sample.mask.max() > PUPIL):
            raise EyesetError("the mask is not a map of the labels 0 to 3")
        return cls(sample, grey(sample.image), sample.geometry.iris or _guessed_iris(sample))


def _guessed_iris(sample: Sample) -> Circle | None:
    """Near enough to say where the eye is and how large."""
    if pupil := sample.geometry.pupil:
        return pupil._replace(r=3 * pupil.r)
    if sample.mask is None or cv2.countNonZero(sample.mask) < 16:
        return None
    rows, columns = bounding_box(sample.mask)
    width, height = columns.stop - columns.start, rows.stop - rows.start
    return Circle(columns.start + width / 2, rows.start + height / 2, max(width / 5, height / 2))
