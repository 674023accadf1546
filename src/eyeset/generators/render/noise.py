"""Smooth random fields."""

import cv2
import numpy as np


def smooth_noise(
    rng: np.random.Generator, shape: tuple[int, int], grain: tuple[float, float]
) -> np.ndarray:
    """Unit-variance noise, blurred by `grain` pixels down and across. It tiles without a seam."""
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    gain = np.exp(-2 * np.pi**2 * ((grain[0] * down) ** 2 + (grain[1] * across) ** 2))
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(shape, np.float32)) * gain, shape)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def lookup(texture: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """A tiling texture at fractional positions: 1 is its whole width or height."""
    height, width = texture.shape[:2]
    x, y = (across * width).astype(np.float32), (down * height).astype(np.float32)
    return cv2.remap(texture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 at `start`, easing to 1 at `end`."""
    share = np.clip((values - np.float32(start)) / np.float32(end - start), 0, 1)
    return share * share * (3 - 2 * share)


def bump(values: np.ndarray, width: float) -> np.ndarray:
    """1 at zero, falling away over `width`."""
    return np.exp(-np.minimum(np.square(values / np.float32(width)), 30))
