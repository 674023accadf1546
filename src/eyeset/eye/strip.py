"""Daugman's rubber sheet: the iris unrolled, the pupil's edge on top."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.eye.geometry import Circle
from eyeset.eye.regions import IRIS
from eyeset.eye.sample import Sample

_PIXELS_A_SAMPLE = 1.7  # any farther apart, and a large iris's fibres alias
_NOISE_DEVIATIONS = 4.0
_GLARE = 250
_HALO = np.ones((3, 5), np.uint8)  # of a glint, in samples
_FILL_DEGREES, _LIGHTING_DEGREES = 6.0, 15.0


class Strip(NamedTuple):
    """Rows run from pupil to limbus, columns once round, clockwise from three o'clock.

    A stack of strips has one more axis in front.
    """

    grey: np.ndarray  # float32, 0 to 255
    valid: np.ndarray  # bool: False under lids, lashes and glints

    @classmethod
    def stack(cls, strips: Iterable["Strip"]) -> "Strip":
        return cls(*map(np.stack, zip(*strips, strict=True)))

    def take(self, which: int | slice | np.ndarray) -> "Strip":
        """Part of a stack."""
        return Strip(self.grey[which], self.valid[which])

    def patched(self) -> np.ndarray:
        """The greys with invalid samples filled from along their row, so filters see no edge."""
        return np.where(self.valid, self.grey, _along_rows(self.grey, self.valid, _FILL_DEGREES))

    def texture(self) -> np.ndarray:
        """Log reflectance: what is left without the lighting. It is 0 where invalid."""
        return (np.log1p(self.grey, dtype=np.float32) - self.lighting()) * self.valid

    def lighting(self) -> np.ndarray:
        """The slow changes of log(1 + grey) round the iris, which are light and not tissue."""
        return _along_rows(np.log1p(self.grey, dtype=np.float32), self.valid, _LIGHTING_DEGREES)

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
    """The iris of a uint8 image as a strip, in whole greys, so that storing it loses nothing.

    Without a mask, only its greys say what is noise.
    """
    depth = _centres(rows, iris.r - pupil.r)[:, None]
    angle = 2 * np.pi * _centres(columns, np.pi * (iris.r + pupil.r))
    radius = pupil.r + depth * (iris.r - pupil.r)
    x = (pupil.x + depth * (iris.x - pupil.x) + radius * np.cos(angle)).astype(np.float32)
    y = (pupil.y + depth * (iris.y - pupil.y) + radius * np.sin(angle)).astype(np.float32)

    if mask is None:
        seen = (x >= 0) & (y >= 0) & (x <= image.shape[1] - 1) & (y <= image.shape[0] - 1)
    else:
        seen = cv2.remap(mask, x, y, cv2.INTER_NEAREST) == IRIS
    greys, share = (
        cv2.resize(plane.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
        for plane in (cv2.remap(image, x, y, cv2.INTER_LINEAR), seen)
    )
    if greys.ndim == 3:
        greys = greys @ _colour_mix(greys, share > 0.99)
    return Strip(np.rint(greys), _without_noise(greys, share > 0.99))


def strip_of(sample: Sample, rows: int, columns: int) -> Strip | None:
    """A sample's strip, or None if its circles are unknown."""
    ring = sample.geometry.ring()
    if ring is None:
        return None
    return unwrap(
        sample.image, sample.mask if "iris" in sample.regions else None, *ring, rows, columns
    )


def _centres(cells: int, pixels: float) -> np.ndarray:
    """From 0 to 1: where to sample `cells` that together span so many pixels."""
    count = cells * int(np.clip(np.ceil(pixels / cells / _PIXELS_A_SAMPLE), 2, 8))
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def _colour_mix(colours: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Each channel's share of the texture's power. A brown iris shows its pattern in red."""
    steps = np.abs(colours[:, 4:] - colours[:, :-4])[valid[:, 4:] & valid[:, :-4]]
    power = (np.median(steps, axis=0) ** 2 if len(steps) else np.zeros(3)) + 1e-3
    return (power / power.sum()).astype(np.float32)


def _without_noise(greys: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Lashes and glints lie far from the iris's median grey, and a glint has a halo."""
    if not valid.any():
        return valid
    above = greys - np.median(greys[valid])
    limit = _NOISE_DEVIATIONS * max(1.4826 * float(np.median(np.abs(above[valid]))), 1.0)
    glints = valid & ((above > 1.5 * limit) | (greys >= _GLARE))
    return valid & (np.abs(above) <= limit) & (cv2.dilate(glints.view(np.uint8), _HALO) == 0)


def _along_rows(values: np.ndarray, valid: np.ndarray, degrees: float) -> np.ndarray:
    """A Gaussian mean of the valid values round each ring; far from any, the ring's own mean."""
    columns = values.shape[-1]
    gain = np.exp(-0.5 * (np.arange(columns // 2 + 1, dtype=np.float32) * degrees / 57.3) ** 2)
    gain[0] += 1e-3
    weights = valid + np.float32(1e-4)
    total, weight = np.fft.irfft(np.fft.rfft([values * weights, weights]) * gain, columns)
    return (total / weight).astype(np.float32)
