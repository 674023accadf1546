"""Views of a picture, as a network is shown them: the whole frame, or close on the eye."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from eyeset.eye.picture import resize

STRIDE = 32  # a view's sides are multiples of this
_ALIASING = 1.5  # the largest step at which sampling alone will do
_IRIS_SHARE = 0.22  # of a close view's width: the iris's radius


@dataclass(frozen=True)
class View:
    size: tuple[int, int]  # width and height
    centre: tuple[float, float]  # in the picture's pixels
    step: float  # the picture's pixels to one of the view's
    roll: float = 0
    mirrored: bool = False
    stretch: float = 1  # its step down over its step across

    @property
    def matrix(self) -> np.ndarray:
        """3x3, from the view's pixels to the picture's."""
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        scales = self.step * np.array([-1 if self.mirrored else 1, self.stretch])
        matrix = np.eye(3)
        matrix[:2, :2] = np.array([[cos, -sin], [sin, cos]]) * scales
        matrix[:2, 2] = self.centre - matrix[:2, :2] @ (np.array(self.size) - 1) / 2
        return matrix

    def of(self, image: np.ndarray) -> np.ndarray:
        """What it shows of an image, whose edges go on for ever."""
        matrix = self.matrix
        if self.step > _ALIASING:
            sides = np.array(image.shape[1::-1])
            small = np.maximum(np.round(sides / self.step), 1).astype(int)
            image, matrix = resize(image, tuple(small)), scaling(small / sides) @ matrix
        return warp(image, matrix, self.size, cv2.INTER_LINEAR)

    def of_labels(self, labels: np.ndarray) -> np.ndarray:
        return warp(labels, self.matrix, self.size, cv2.INTER_NEAREST)


class Pyramid:
    """An image, for many views to be taken of it. Halving it once is cheaper than resizing it
    for each."""

    def __init__(self, image: np.ndarray) -> None:
        self.frame, self._halves = (image.shape[1], image.shape[0]), [image]

    def show(self, view: View) -> np.ndarray:
        level = max(math.ceil(math.log2(view.step / _ALIASING)), 0)
        while len(self._halves) <= level and min((last := self._halves[-1]).shape[:2]) > 1:
            height, width = (side // 2 for side in last.shape[:2])
            self._halves.append(resize(last[: 2 * height, : 2 * width], (width, height)))
        level = min(level, len(self._halves) - 1)
        matrix = scaling(np.full(2, 0.5**level)) @ view.matrix
        return warp(self._halves[level], matrix, view.size, cv2.INTER_LINEAR)


def warp(pixels: np.ndarray, matrix: np.ndarray, size: tuple[int, int], how: int) -> np.ndarray:
    """An array of `size` whose every pixel is read from where `matrix` takes it."""
    flags = how | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def scaling(factors: np.ndarray) -> np.ndarray:
    """3x3, from a picture's pixels to those of the same picture resized by these two factors."""
    matrix = np.diag([*factors, 1.0])
    matrix[:2, 2] = (factors - 1) / 2
    return matrix


def view_size(width: int) -> tuple[int, int]:
    """The shape of the views that a network learns from: an eye is wider than it is tall."""
    return width, STRIDE * math.ceil(0.75 * width / STRIDE)


def whole_view(frame: tuple[int, int], width: int) -> View:
    """All of a frame, in about as many pixels as a view of this width has."""
    step = max(math.sqrt(math.prod(frame) / math.prod(view_size(width))), max(frame) / (4 * width))
    across, down = (STRIDE * max(round(side / step / STRIDE), 1) for side in frame)
    step = max(frame[0] / across, frame[1] / down)
    return View((across, down), ((frame[0] - 1) / 2, (frame[1] - 1) / 2), step)


def close_view(opening: np.ndarray, iris: np.ndarray, width: int) -> View:
    """The eye, level and at one scale, from boolean maps of it. `iris` must not be empty."""
    whole, part = (cv2.moments(region.view(np.uint8), True) for region in (opening, iris))
    x, y = ((whole[m] / whole["m00"] + part[m] / part["m00"]) / 2 for m in ("m10", "m01"))
    # Lids cut an iris above and below, so its long axis is what tells its radius.
    spread = (part["mu20"] + part["mu02"]) / 2 + abs(_elongation(part))
    radius = max(2 * math.sqrt(spread / part["m00"]), 1)
    lean = _elongation(whole)
    # A round opening has no direction to go by, and nobody photographs an eye on end.
    clear = abs(lean) > 0.15 * (whole["mu20"] + whole["mu02"]) and lean.real > -abs(lean) / 2
    roll = math.atan2(lean.imag, lean.real) / 2 if clear else 0
    return View(view_size(width), (x, y), radius / (_IRIS_SHARE * width), roll)


def _elongation(moments: dict[str, float]) -> complex:
    return complex((moments["mu20"] - moments["mu02"]) / 2, moments["mu11"])
