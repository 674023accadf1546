"""How much fine detail the eye has lost, whatever noise was added afterwards."""

from functools import cache
from typing import ClassVar

import cv2
import numpy as np

from eyeset.curation.audit.measure import Measure
from eyeset.curation.audit.view import View
from eyeset.curation.filters import looked_up, shrink
from eyeset.eye.compiled import kernel

_SIDE, _RADIUS = 128, 36  # of the patch, and roughly of the iris in it
_LEAST_RADIUS = 27  # a smaller iris has no room for the fine band, and is judged as one this size
_COARSE, _FINE = (2, 4), (8, 11)  # cycles an iris radius
_NOISE = 0.42  # cycles a pixel: above this, a blurred image has nothing but noise
_MOST = 50.0

_ROOTS = np.sqrt(np.arange(256, dtype=np.float32) + 10)  # evens out noise, and tames glints
_FREQUENCY = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.fftfreq(_SIDE)[: _SIDE // 2])


class Blur(Measure):
    columns: ClassVar = {
        "blur": "Decibels by which fine detail, less noise, is below coarse detail."
    }
    needs = "images"

    def take(self, view: View) -> dict[str, float]:
        height, width = view.grey.shape
        x, y, radius = view.iris or (width / 2, height / 2, max(width, height) / 6)
        # Whole steps only: any other resampling would colour the noise, which must stay white.
        step = min(max(round(radius / _RADIUS), 1), height, width)
        patch = np.ascontiguousarray(view.grey[_span(y, height, step), _span(x, width, step)])
        rows, columns = (side // step for side in patch.shape)
        roots = shrink(looked_up(patch, _ROOTS), (columns, rows))
        tapered, level = _tapered(roots, _taper(rows), _taper(columns))
        spectrum = cv2.dft(tapered, flags=cv2.DFT_COMPLEX_OUTPUT).reshape(_SIDE, -1)

        radius = max(radius / step, _LEAST_RADIUS)
        coarse, fine = (_power(spectrum, a / radius, b / radius) for a, b in (_COARSE, _FINE))
        # Rounding a smooth, dark image to 8 bits draws contours, which are not detail either.
        rounding = 1 / 12 / (2 * level * step) ** 2
        detail = fine - 1.4 * _power(spectrum, _NOISE, 1.0) - 3 * rounding
        return {"blur": min(10 * np.log10(coarse / detail), _MOST) if detail > 0 else _MOST}


def _span(middle: float, size: int, step: int) -> slice:
    """As near the eye as the frame allows. An edge drawn out would turn noise into streaks."""
    length = min(_SIDE, size // step) * step
    start = min(max(round(middle - length / 2), 0), size - length)
    return slice(start, start + length)


@cache
def _taper(length: int) -> np.ndarray:
    """Hann's window, flat in the middle where a small frame would narrow it to the pupil alone.

    It leaves the power of white noise as it is.
    """
    from_edge = 1 - np.abs(np.linspace(-1, 1, length + 2)[1:-1])
    window = np.sin(np.pi / 2 * np.minimum(from_edge * (_SIDE / length) ** 2, 1)) ** 2
    return (window / np.linalg.norm(window)).astype(np.float32)


@kernel
def _tapered(plane: np.ndarray, down: np.ndarray, across: np.ndarray) -> tuple[np.ndarray, float]:
    """The plane less its mean, faded into a blank square; and that mean."""
    level = np.float32(0)
    for value in plane.ravel():
        level += value
    level /= np.float32(plane.size)
    square = np.zeros((_SIDE, _SIDE), np.float32)
    for y in range(len(down)):
        for x in range(len(across)):
            square[y, x] = (plane[y, x] - level) * down[y] * across[x]
    return square, float(level)


@kernel
def _power(spectrum: np.ndarray, low: float, high: float) -> float:
    """The mean in a band of frequencies. Real and imaginary parts alternate along a row."""
    total = count = np.float32(0)
    for y in range(_SIDE):
        for x in range(min(int(high * _SIDE) + 1, _SIDE // 2) if _FREQUENCY[y, 0] < high else 0):
            inside = np.float32((low <= _FREQUENCY[y, x]) & (_FREQUENCY[y, x] < high))
            total += inside * (spectrum[y, 2 * x] ** 2 + spectrum[y, 2 * x + 1] ** 2)
            count += inside
    return float(total / count)
