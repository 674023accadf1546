"""Iris codes by a 1D log-Gabor filter (Tobji et al.)."""

from typing import NamedTuple

import numpy as np

from eyeset.eye.strip import Strip

ROWS, COLUMNS = 20, 240
WAVELENGTH = 18.0
SIGMA_OVER_F = 0.5

_LOW_GAIN, _CUTOFF = 0.3, 0.02  # of the homomorphic filter; cycles a sample
_FLAT = 1e-4  # a smaller response is rounding error


class IrisCode(NamedTuple):
    """Two bool arrays, COLUMNS x (2 ROWS): a turn of the eye rolls the first axis."""

    bits: np.ndarray
    valid: np.ndarray


def log_gabor(columns: int = COLUMNS) -> np.ndarray:
    """The filter's gain at each frequency of an FFT once round the iris."""
    cycles = np.fft.fftfreq(columns, 1 / columns)
    gain = np.zeros(columns, np.float32)
    octaves = np.log(cycles[cycles > 0] * WAVELENGTH / COLUMNS)
    gain[cycles > 0] = np.exp(-(octaves**2) / (2 * np.log(SIGMA_OVER_F) ** 2))
    return gain


def _high_pass() -> np.ndarray:
    distance = np.hypot(np.fft.fftfreq(2 * ROWS)[:, None], np.fft.rfftfreq(COLUMNS))
    return _LOW_GAIN + (1 - _LOW_GAIN) * distance**4 / (distance**4 + _CUTOFF**4)


_LOG_GABOR, _HIGH_PASS = log_gabor(), _high_pass().astype(np.float32)


def homomorphic(greys: np.ndarray) -> np.ndarray:
    """A ROWS x COLUMNS strip with its uneven lighting damped."""
    logs = np.log1p(np.vstack([greys, greys[::-1]]))  # mirrored: the radius does not wrap round
    return np.expm1(np.fft.irfft2(np.fft.rfft2(logs) * _HIGH_PASS, logs.shape)[:ROWS])


def encode(strip: Strip, fragile: float = 0.0) -> IrisCode:
    """The 9,600 phase bits of a strip.

    The `fragile` share of them, whose responses lie nearest zero, is masked: noise flips those.
    """
    strip = strip.resized(ROWS, COLUMNS)
    response = np.fft.ifft(np.fft.fft(homomorphic(strip.patched())) * _LOG_GABOR)
    parts, valid = np.vstack([response.real, response.imag]), np.vstack([strip.valid] * 2)
    if fragile and valid.any():
        strengths = np.abs(parts[valid])
        weakest = int(fragile * len(strengths))
        valid &= np.abs(parts) > max(np.partition(strengths, weakest)[weakest], _FLAT)
    return IrisCode((parts > 0).T, valid.T)
