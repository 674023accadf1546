"""A sample, decoded once and brought to one scale for all the measures."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle
from eyeset.eye.picture import grey, resize
from eyeset.eye.regions import IRIS, PUPIL, bounding_box
from eyeset.eye.sample import Sample
from eyeset.networks.labeller import CONFIDENCE, labelled

RADIUS = 32  # of the iris in a close-up, in pixels
_CLOSE_UP = _WIDTH, _HEIGHT = 5 * RADIUS, 4 * RADIUS
_ROWS, _COLUMNS = np.ogrid[:_HEIGHT, :_WIDTH]
# Of each pixel of a close-up, in iris radii.
FROM_CENTRE = (np.hypot(_COLUMNS - (_WIDTH - 1) / 2, _ROWS - (_HEIGHT - 1) / 2) / RADIUS).astype(
    "f4"
)


class CloseUp(NamedTuple):
    """The eye with its iris in the middle, or the whole frame if nothing says where it is."""

    grey: np.ndarray
    mask: np.ndarray | None
    scale: float  # its pixels to one of the sample's
    left: float
    top: float

    def placed(self, circle: Circle) -> Circle:
        x, y, r = (self.scale * part for part in circle)
        return Circle(x + self.left, y + self.top, r)


class View(NamedTuple):
    sample: Sample
    grey: np.ndarray
    iris: Circle | None  # the row's own, or a guess from whatever else is labelled
    close: CloseUp
    modelled: bool  # it was stored with no mask, and any that it has here is the shipped model's

    @classmethod
    def of(cls, sample: Sample, locate: bool = False) -> "View":
        """Raises an EyesetError if the row cannot be read."""
        for name, pixels in (("image", sample.raw), ("mask", sample.mask)):
            if pixels is not None and pixels.shape[1::-1] != sample.size:
                found, wanted = (f"{w}x{h}" for w, h in (pixels.shape[1::-1], sample.size))
                raise EyesetError(f"the {name} is {found}, but the index says {wanted}")
        if sample.mask is not None and (sample.mask.ndim != 2 or sample.mask.max() > PUPIL):
            raise EyesetError("the mask is not a map of the labels 0 to 3")
        # Where `label` found no eye, perhaps with the user's own model, its word stands.
        modelled = locate and not sample.labels and sample.extra.get(CONFIDENCE) != 0
        sample = labelled(sample) if modelled else sample
        greys, iris = grey(sample.image), _iris(sample)
        return cls(sample, greys, iris, _close_up(greys, sample.mask, iris), modelled)

    def in_frame(self) -> np.ndarray:
        """Where the close-up of an iris shows the image, and not its edge drawn out."""
        _, _, scale, left, top = self.close
        x, y = (_COLUMNS - left) / scale + 0.5, (_ROWS - top) / scale + 0.5
        return ((x >= 0) & (x <= self.sample.size[0])) & ((y >= 0) & (y <= self.sample.size[1]))

    def close_channels(self) -> Sequence[np.ndarray]:
        """The close-up's grey, or its red, green and blue. Fine detail is aliased in those."""
        greys, _, scale, left, top = self.close
        if self.sample.raw.ndim == 2:
            return [greys]
        matrix, how = np.array([[scale, 0, left], [0, scale, top]]), cv2.INTER_NEAREST
        image, size = self.sample.image, greys.shape[::-1]
        return cv2.split(cv2.warpAffine(image, matrix, size, None, how, cv2.BORDER_REPLICATE))

    def visible_disc(self) -> np.ndarray | None:
        """The iris and pupil in the close-up, by the mask or else by the circle."""
        if self.close.mask is not None and "iris" in self.sample.regions:
            return self.close.mask >= IRIS
        return FROM_CENTRE <= 1 if self.iris and self.sample.geometry.iris else None


def _iris(sample: Sample) -> Circle | None:
    """Near enough to say where the eye is and how large."""
    pupil, iris = sample.geometry.pupil, sample.geometry.iris
    if iris is None and pupil:
        iris = pupil._replace(r=3 * pupil.r)
    elif iris is None and sample.mask is not None:
        rows, columns = bounding_box(sample.mask)
        width, height = columns.stop - columns.start, rows.stop - rows.start
        iris = Circle(
            columns.start + width / 2, rows.start + height / 2, max(width / 5, height / 2)
        )
    if iris and 3 <= iris.r <= max(sample.size):
        inside = all(
            -iris.r < at < side + iris.r for at, side in zip(iris, sample.size, strict=False)
        )
        return iris if inside else None
    return None


def _close_up(greys: np.ndarray, mask: np.ndarray | None, iris: Circle | None) -> CloseUp:
    height, width = greys.shape
    eye = iris or Circle((width - 1) / 2, (height - 1) / 2, max(width / 6, height / 6, 3))
    scale = RADIUS / eye.r
    size = _CLOSE_UP if iris else (max(round(width * scale), 16), max(round(height * scale), 16))
    left, top = (size[0] - 1) / 2 - scale * eye.x, (size[1] - 1) / 2 - scale * eye.y

    def warped(plane: np.ndarray, step: int, how: int) -> np.ndarray:
        shift = scale * (step - 1) / 2
        matrix = np.array([[scale * step, 0, left + shift], [0, scale * step, top + shift]])
        return cv2.warpAffine(plane, matrix, size, None, how, cv2.BORDER_REPLICATE)

    step = 1  # halving first keeps fine noise from aliasing into the close-up
    while scale * step < 0.7 and min(greys.shape) >= 4:
        height, width = (side // 2 for side in greys.shape)
        greys, step = resize(greys[: 2 * height, : 2 * width], (width, height)), 2 * step
    labels = None if mask is None else warped(mask, 1, cv2.INTER_NEAREST)
    return CloseUp(warped(greys, step, cv2.INTER_LINEAR), labels, scale, left, top)
