"""One eye's iris, taken apart from what lies in front of it, and put together again."""

import cv2
import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle
from eyeset.eye.regions import IRIS, NONE, PUPIL, hull
from eyeset.generators.dilation.boundaries import boundaries, resized
from eyeset.generators.dilation.cutout import HIDDEN, TISSUE, cut_out
from eyeset.generators.dilation.ellipse import Ellipse
from eyeset.generators.dilation.overlay import lay, lift
from eyeset.generators.dilation.warp import warp


class Layers:
    """Kernels take an image as its rows, with the channels of each pixel side by side."""

    def __init__(
        self,
        image: np.ndarray,
        bit_depth: int,
        mask: np.ndarray | None,
        regions: tuple[str, ...],
        pupil: Circle,
        iris: Circle,
    ) -> None:
        image = np.ascontiguousarray(image)
        mask = np.zeros(image.shape[:2], np.uint8) if mask is None else np.ascontiguousarray(mask)
        if image.shape not in (mask.shape, (*mask.shape, 1), (*mask.shape, 3)):
            raise EyesetError(
                f"An image of shape {image.shape} with a mask of shape {mask.shape} cannot be "
                "dilated. Give a grey or RGB image of its mask's size."
            )
        labels = (IRIS if "iris" in regions else NONE, PUPIL if "pupil" in regions else NONE)
        self._image, self._mask, self._labels, self._ring = image, mask, labels, (pupil, iris)
        self._white = 255 if image.itemsize == 1 else 2**bit_depth - 1
        self._circles = _ellipse(pupil), _ellipse(iris)
        self._pupil, self._iris = boundaries(mask, *self._circles, labels, "sclera" in regions)
        self._cutout = cut_out(image.reshape(len(image), -1), mask, self._iris, labels)
        if labels == (IRIS, NONE):
            self._hide_every_blank_but_the_pupil()
        self._overlay = lift(self._cutout, self._pupil, self._iris, self._white)

    def redrawn(
        self, ratio: float, bilinear: bool, elastic: bool
    ) -> tuple[np.ndarray, np.ndarray, Circle]:
        """The image, the mask and the pupil, with that at `ratio` of the iris's radius."""
        image, mask, (pupil, iris) = self._image.copy(), self._mask.copy(), self._ring
        if abs(ratio * iris.r - pupil.r) <= 1e-9:
            return image, mask, pupil
        centre, edge = resized(self._circles, self._pupil, self._iris, ratio)
        rows, shapes = image.reshape(len(image), -1), (self._pupil, edge, self._iris)
        warp(rows, mask, self._cutout, shapes, self._labels, bilinear, elastic)
        lay(rows, self._cutout, *self._overlay, self._white)
        return image, mask, Circle(centre.real, centre.imag, ratio * iris.r)

    def _hide_every_blank_but_the_pupil(self) -> None:
        """Where a mask has only the iris, the pupil and the lids have one label."""
        (corner, shows, _), (centre, size, skew) = self._cutout, self._pupil
        near, middle, tissue = np.zeros_like(shows), centre - corner, shows == TISSUE
        radius = round(1.2 * (abs(size) + abs(skew)) + 2)
        cv2.circle(near, (round(middle.real), round(middle.imag)), radius, (1,), -1)
        shows[~(tissue | near.view(bool) & hull(tissue))] = HIDDEN


def _ellipse(circle: Circle) -> Ellipse:
    return complex(circle.x, circle.y), complex(circle.r), 0j
