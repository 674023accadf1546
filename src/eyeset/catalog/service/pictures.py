"""A sample's image, and the see-through layers that pages lay over it."""

import cv2
import numpy as np

from eyeset.eye.picture import encode, resize, resize_labels, within
from eyeset.eye.sample import Sample

_QUALITY = 88
# BGR, by label. The legend in pictures.css has the same colours.
_TINTS = np.array([(0, 0, 0), (255, 110, 190), (151, 220, 61), (255, 163, 77)], np.uint8)
_CHANGED = (60, 210, 255, 255)
_FILL, _EDGE = 80, 235  # opacities


def image(sample: Sample, side: int | None) -> tuple[bytes, str]:
    """A thumbnail, or with no `side` the stored bytes; and their media type."""
    if side:
        return encode(resize(sample.image, within(sample.size, side)), _QUALITY), "image/jpeg"
    return sample.picture.data, "image/jpeg" if sample.picture.suffix == ".jpg" else "image/png"


def overlay(sample: Sample, side: int) -> bytes:
    """Each region tinted, with a firm edge."""
    mask = _mask(sample, within(sample.size, side))
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    opacity = np.where(cv2.erode(mask, cross) < mask, _EDGE, _FILL) * (mask > 0)
    return _png(np.dstack([_TINTS[mask], opacity.astype(np.uint8)]))


def changes(before: Sample, after: Sample, side: int) -> bytes:
    """The pixels whose label differs, widened so that a speck shows in a thumbnail."""
    differs = (_mask(before, after.size) != _mask(after, after.size)).astype(np.float32)
    shown = cv2.resize(differs, within(after.size, side), interpolation=cv2.INTER_AREA) > 0
    return _png(shown[..., None] * np.array(_CHANGED, np.uint8))


def _mask(sample: Sample, size: tuple[int, int]) -> np.ndarray:
    return (
        np.zeros(size[::-1], np.uint8) if sample.mask is None else resize_labels(sample.mask, size)
    )


def _png(bgra: np.ndarray) -> bytes:
    return cv2.imencode(".png", bgra)[1].tobytes()
