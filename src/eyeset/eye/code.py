"""Iris codes by a 1D log-Gabor filter (Tobji et al.)."""

from typing import NamedTuple

import numpy as np

from eyeset.eye.strip import Strip

ROWS, COLUMNS = 20, 240
WAVELENGTH = 18.0
SIGMA_OVER_F = 0.5

_LOW_GAIN, _CUTOFF = 0.3, 0.02  # of the homomorphic filter; cycles a sample


class IrisCode(NamedTuple):
    """Two bool arrays, COLUMNS x (2 ROWS): a turn of the eye rolls the first axis."""

    bits: np.ndarray
    valid: np.ndarray


def _log_gabor() -> np.ndarray:
    frequency = np.fft.fftfreq(COLUMNS)
    gain = np.zeros(COLUMNS)
    ahead = frequency > 0
    gain[ahead] = np.exp(
        -(np.log(frequency[ahead] * WAVELENGTH) ** 2) / (2 * np.log(SIGMA_OVER_F) ** 2)
    )
    return gain


def _high_pass() -> np.ndarray:
    distance = np.hypot(np.fft.fftfreq(2 * ROWS)[:, None], np.fft.rfftfreq(COLUMNS))
    return _LOW_GAIN + (1 - _LOW_GAIN) * distance**4 / (distance**4 + _CUTOFF**4)


_LOG_GABOR, _HIGH_PASS = _log_gabor(), _high_pass()


def homomorphic(greys: np.ndarray) -> np.ndarray:
    """A ROWS x COLUMNS strip with its uneven lighting damped."""
    logs = np.log1p(np.vstack([greys, greys[::-1]]))  # mirrored: the radius does not wrap round
    return np.expm1(np.fft.irfft2(np.fft.rfft2(logs) * _HIGH_PASS, logs.shape)[:ROWS])


def encode(strip: Strip) -> IrisCode:
    """The 9,600 phase bits of a strip."""
    strip = strip.resized(ROWS, COLUMNS)
    response = np.fft.ifft(np.fft.fft(homomorphic(strip.patched())) * _LOG_GABOR)
    bits = np.vstack([response.real > 0, response.imag > 0])
    return IrisCode(bits.T, np.vstack([strip.valid, strip.valid]).T)
