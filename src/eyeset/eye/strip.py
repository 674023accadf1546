"""Daugman's rubber sheet: the iris unrolled, the pupil's edge on top."""

from typing import NamedTuple

import cv2
import numpy as np

from eyeset.eye.geometry import Circle
from eyeset.eye.picture import grey
from eyeset.eye.regions import IRIS
from eyeset.eye.sample import Sample

_OVERSAMPLING = 2
_NOISE_DEVIATIONS = 4.0


class Strip(NamedTuple):
    """Rows run from pupil to limbus, columns once round, clockwise from three o'clock."""

    grey: np.ndarray  # float32, 0 to 255
    valid: np.ndarray  # bool: False under lids, lashes and glints

    def patched(self) -> np.ndarray:
        """The greys with invalid samples at their row's mean, so that filters see no edge."""
        counts = self.valid.sum(axis=1, keepdims=True)
        sums = np.where(self.valid, self.grey, 0).sum(axis=1, keepdims=True)
        means = np.where(counts > 0, sums / np.maximum(counts, 1), self.grey.mean())
        return np.where(self.valid, self.grey, means).astype(np.float32)

    def resized(self, rows: int, columns: int) -> "Strip":
        height, width = self.grey.shape
        if (height, width) == (rows, columns):
            return self
        y, x = np.mgrid[:rows, :columns].astype(np.float32)
        x = (x + 0.5) * width / columns - 0.5
        y = np.clip((y + 0.5) * height / rows - 0.5, 0, height - 1)
        greys, valid = (
            cv2.remap(plane, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
            for plane in (self.patched(), self.valid.astype(np.float32))
        )
        return Strip(greys, valid > 0.75)


def unwrap(
    image: np.ndarray, mask: np.ndarray | None, pupil: Circle, iris: Circle, rows: int, columns: int
) -> Strip:
    """The iris of a uint8 image as a strip. Without a mask, only its greys say what is noise."""
    depth = _centres(rows * _OVERSAMPLING)[:, None]
    angle = 2 * np.pi * _centres(columns * _OVERSAMPLING)
    radius = pupil.r + depth * (iris.r - pupil.r)
    x = (pupil.x + depth * (iris.x - pupil.x) + radius * np.cos(angle)).astype(np.float32)
    y = (pupil.y + depth * (iris.y - pupil.y) + radius * np.sin(angle)).astype(np.float32)

    fine = grey(cv2.remap(image, x, y, cv2.INTER_LINEAR)).astype(np.float32)
    if mask is None:
        seen = (x >= 0) & (y >= 0) & (x <= image.shape[1] - 1) & (y <= image.shape[0] - 1)
    else:
        seen = cv2.remap(mask, x, y, cv2.INTER_NEAREST) == IRIS
    greys, share = (
        cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA)
        for plane in (fine, seen.astype(np.float32))
    )
    return Strip(greys, _without_outliers(greys, share > 0.99))


def strip_of(sample: Sample, rows: int, columns: int) -> Strip | None:
    """A sample's strip, or None if its circles are unknown."""
    ring = sample.geometry.ring()
    if ring is None:
        return None
    return unwrap(
        sample.image, sample.mask if "iris" in sample.regions else None, *ring, rows, columns
    )


def _centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def _without_outliers(greys: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Lashes and glints lie far from the iris's median grey."""
    if not valid.any():
        return valid
    distance = np.abs(greys - np.median(greys[valid]))
    deviation = 1.4826 * np.median(distance[valid])
    return valid & (distance <= _NOISE_DEVIATIONS * max(float(deviation), 1.0))
