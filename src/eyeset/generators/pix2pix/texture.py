"""Iris texture as a random field on the rubber sheet.

Each source iris is divided by its own pattern before the networks learn from it, and each
generated iris is multiplied by a new one, which has only the statistics of the source's.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from eyeset.eye.geometry import Circle, ring_depth
from eyeset.eye.picture import grey
from eyeset.eye.regions import IRIS, bounding_box
from eyeset.eye.sample import Sample
from eyeset.eye.strip import strip_of

ROWS, COLUMNS = 48, 320

_LEAST_VISIBLE = 0.3
_GLARE = np.float32(250)
_LEVELS = (np.arange(256) + 0.5) / 256
# The first and last rows hold the two edges, which are the networks' to draw.
_TAPER = np.interp(np.arange(ROWS), [0, 4, ROWS - 6, ROWS - 1], [0, 1, 1, 0])[:, None]
_CYCLES = np.arange(COLUMNS // 2 + 1)


def pattern_of(sample: Sample) -> np.ma.MaskedArray | None:
    """An iris's log contrast on the rubber sheet, masked where unseen."""
    strip = strip_of(sample, ROWS, COLUMNS)
    if strip is None or strip.valid.mean() < _LEAST_VISIBLE:
        return None
    return np.ma.masked_array((strip.texture() * _TAPER).astype(np.float32), ~strip.valid)


def patterned(image: np.ndarray, sample: Sample, pattern: np.ndarray) -> np.ndarray:
    """`image` with `pattern` on the iris of `sample`. Its negative takes a pattern off."""
    ring = sample.geometry.ring()
    if ring is None or sample.mask is None or not (tissue := sample.mask == IRIS).any():
        return image
    box = bounding_box(tissue, 3)
    y, x = (axis.astype(np.float32) for axis in np.indices(tissue[box].shape, sparse=True))
    pupil, iris = (Circle(c.x - box[1].start, c.y - box[0].start, c.r) for c in ring)
    depth = np.clip(ring_depth(x, y, pupil, iris), 0, 1)
    x, y = x - pupil.x - depth * (iris.x - pupil.x), y - pupil.y - depth * (iris.y - pupil.y)
    column, row = (
        np.arctan2(y, x) / (2 * np.pi) % 1 * COLUMNS,
        np.clip(depth * ROWS - 0.5, 0, ROWS - 1),
    )
    maps = (column - 0.5).astype(np.float32), row.astype(np.float32)
    contrast = cv2.remap(pattern, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    unlit = np.clip((_GLARE - grey(image[box])) / 30, 0, 1)
    gain = np.exp(contrast * unlit * cv2.blur(tissue[box].astype(np.float32), (3, 3)))
    result, inside = image.copy(), image[box].astype(np.float32)
    result[box] = np.clip(inside * (gain[..., None] if image.ndim == 3 else gain) + 0.5, 0, 255)
    return result


class Tally:
    """Running sums over patterns, from which a Texture is made."""

    def __init__(self) -> None:
        self.covariance = np.zeros((len(_CYCLES), ROWS, ROWS))
        self.quantiles = np.zeros(len(_LEVELS))
        self.contrasts: list[float] = []

    def add(self, pattern: np.ma.MaskedArray) -> None:
        if (contrast := float(pattern.std())) > 1e-4:
            spectrum = np.fft.rfft(pattern.filled(0) / contrast).T
            parts = np.stack([spectrum.real, spectrum.imag], axis=2)
            self.covariance += parts @ parts.transpose(0, 2, 1)
            self.quantiles += np.quantile(pattern.compressed() / contrast, _LEVELS)
            self.contrasts.append(contrast)


@dataclass(frozen=True)
class Texture:
    """How rings vary together at each frequency round the iris, with no phase: so, nobody's."""

    factors: np.ndarray  # for each frequency, a root of the covariance between rings
    quantiles: np.ndarray  # of a pattern with a deviation of 1: crypts give them a dark tail
    contrasts: np.ndarray  # each source iris's deviation

    @classmethod
    def of(cls, tally: Tally) -> Self:
        # Neighbouring frequencies share their evidence, so that a few irises are enough.
        smooth = cv2.blur(tally.covariance.reshape(len(_CYCLES), -1), (1, 3))
        values, vectors = np.linalg.eigh(smooth.reshape(-1, ROWS, ROWS))
        factors = vectors * np.sqrt(values.clip(0))[:, None]
        parts = factors, tally.quantiles / len(tally.contrasts), np.array(tally.contrasts)
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        parts = self.factors @ rng.standard_normal((len(_CYCLES), ROWS, 2), np.float32)
        field = np.fft.irfft((parts[..., 0] + 1j * parts[..., 1]).T)
        shaped = np.interp(field, np.quantile(field, _LEVELS), self.quantiles)
        return (rng.choice(self.contrasts) * shaped * (_TAPER > 0)).astype(np.float32)
