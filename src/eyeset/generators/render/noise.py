"""Smooth random fields, and soft steps."""

from functools import cache

import cv2
import numpy as np

from eyeset.steps.seeding import rng_for


def smooth_noise(
    rng: np.random.Generator, shape: tuple[int, int], grain: tuple[float, float]
) -> np.ndarray:
    """Unit-variance noise, blurred by `grain` pixels down and across. It tiles without a seam."""
    spectrum = (shape[0], shape[1] // 2 + 1)
    white = rng.standard_normal((*spectrum, 2), np.float32).view(np.complex64)[..., 0]
    field = np.fft.irfft2(white * _gain(shape, grain), shape)
    return (field - field.mean()) / field.std()


@cache
def _gain(shape: tuple[int, int], grain: tuple[float, float]) -> np.ndarray:
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    exponent = 2 * np.pi**2 * ((grain[0] * down) ** 2 + (grain[1] * across) ** 2)
    return np.exp(-np.minimum(exponent, 30)).astype(np.float32)


@cache
def tile(down: float, across: float) -> np.ndarray:
    """A field of this grain that everyone shares, each looking at their own part of it."""
    return smooth_noise(rng_for("tile", down, across), (512, 512), (down, across))


def clouds(rng: np.random.Generator, size: tuple[int, int], cells: int) -> np.ndarray:
    """Noise over a frame of (width, height), with about `cells` patches across."""
    coarse = rng.standard_normal((cells, cells + 1), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def lookup(texture: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """A tiling texture at fractional positions: 1 is its whole width or height."""
    height, width = texture.shape[:2]
    x, y = (np.asarray(at, np.float32) for at in (across * width, down * height))
    return cv2.remap(texture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 at `start`, easing to 1 at `end`."""
    share = ((values - np.float32(start)) / np.float32(end - start)).clip(0, 1)
    return share * share * (3 - 2 * share)


def bump(values: np.ndarray, width: float) -> np.ndarray:
    """1 at zero, falling away over `width`."""
    return np.exp(-np.minimum(np.square(values / np.float32(width)), 30))


def planes(tone: np.ndarray | list[float]) -> np.ndarray:
    """A colour, or one grey, shaped to multiply a channels-first image."""
    return np.asarray(tone, np.float32)[:, None, None]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
