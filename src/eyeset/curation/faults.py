"""Faults to plant in sound samples, to learn what an audit finds."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture, encode, resize, resize_labels
from eyeset.eye.sample import Sample

Fault = Callable[[Sample, Generator], Sample]


def exact(sample: Sample, rng: Generator) -> Sample:
    return sample


def recompressed(sample: Sample, rng: Generator) -> Sample:
    data = encode(sample.image, jpeg_quality=int(rng.integers(30, 91)))
    return replace(sample, picture=Picture.encoded(data, sample.image.shape), bit_depth=8)


def resized(sample: Sample, rng: Generator) -> Sample:
    scale = 2 ** rng.uniform(-1.3, 0.5)
    return _scaled(sample, (round(sample.size[0] * scale), round(sample.size[1] * scale)))


def cropped(sample: Sample, rng: Generator) -> Sample:
    """Up to 15% off each side, and half the time enlarged to the old size."""
    left, top, right, bottom = (rng.uniform(0.01, 0.15, 4) * (sample.size * 2)).astype(int) + 1
    box = slice(top, -bottom), slice(left, -right)
    crop = _with(sample, sample.image[box], None if sample.mask is None else sample.mask[box])
    return _scaled(crop, sample.size) if rng.random() < 0.5 else crop


def brightened(sample: Sample, rng: Generator) -> Sample:
    """By a gain, an offset or a gamma."""
    greys, amount = np.arange(256), rng.uniform(0.1, 0.4)
    curves = greys * (1 + amount), greys + 100 * amount, 255 * (greys / 255) ** (1 - amount)
    return _with(sample, _bytes(curves[rng.integers(3)])[sample.image], sample.mask)


def mirrored(sample: Sample, rng: Generator) -> Sample:
    mask = None if sample.mask is None else sample.mask[:, ::-1]
    return _with(sample, sample.image[:, ::-1], mask)


COPIES: tuple[Fault, ...] = (exact, recompressed, resized, cropped, brightened, mirrored)


def blurred(sample: Sample, rng: Generator) -> Sample:
    """By a Gaussian whose sigma is 5% to 8% of the iris radius."""
    sigma = rng.uniform(0.05, 0.08) * _iris_radius(sample)
    return replace(
        sample, picture=Picture(cv2.GaussianBlur(sample.image, (0, 0), sigma)), bit_depth=8
    )


def blurred_and_noisy(sample: Sample, rng: Generator) -> Sample:
    """Blurred, then given 1 to 5 grey levels of sensor noise."""
    soft = blurred(sample, rng)
    noise = rng.normal(0, rng.uniform(1, 5), soft.image.shape)
    return replace(soft, picture=Picture(_bytes(soft.image + noise)))


def shifted_mask(sample: Sample, rng: Generator) -> Sample:
    """Moved by half an iris radius, in any direction."""
    assert sample.mask is not None
    step = 0.5 * _iris_radius(sample) * np.exp(2j * np.pi * rng.random())
    matrix = np.array([[1, 0, step.real], [0, 1, step.imag]])
    mask = cv2.warpAffine(sample.mask, matrix, sample.size, flags=cv2.INTER_NEAREST)
    return _with(sample, sample.image, mask)


def _iris_radius(sample: Sample) -> float:
    return sample.geometry.iris.r if sample.geometry.iris else min(sample.size) / 4


def _scaled(sample: Sample, size: tuple[int, int]) -> Sample:
    mask = None if sample.mask is None else resize_labels(sample.mask, size)
    return _with(sample, resize(sample.image, size), mask)


def _with(sample: Sample, image: np.ndarray, mask: np.ndarray | None) -> Sample:
    """As it would come in from files: any circles are those that the mask shows."""
    picture = Picture(np.ascontiguousarray(image))
    new = replace(sample, picture=picture, bit_depth=8, geometry=Geometry(), geometry_source=None)
    return new if mask is None else new.with_mask(np.ascontiguousarray(mask))


def _bytes(greys: np.ndarray) -> np.ndarray:
    return greys.round().clip(0, 255).astype(np.uint8)
