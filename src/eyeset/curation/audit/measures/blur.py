"""How much fine detail the eye has lost, whatever noise was added afterwards."""

from typing import ClassVar

import cv2
import numpy as np

from eyeset.curation.audit.measure import Measure
from eyeset.curation.audit.view import View
from eyeset.curation.filters import shrink

_SIDE, _RADIUS = 128, 36  # of the patch, and roughly of the iris in it
_LEAST_RADIUS = 27  # a smaller iris has no room for the fine band, and is judged as one this size
_COARSE, _FINE = (2, 4), (8, 11)  # cycles an iris radius
_NOISE = 0.42  # cycles a pixel: above this, a blurred image has nothing but noise
_MOST = 50.0

_WINDOW = np.outer(*[np.hanning(_SIDE)] * 2).astype(np.float32)
_GAIN = float((_WINDOW**2).sum())
_ROOTS = np.sqrt(np.arange(256, dtype=np.float32) + 10)  # evens out noise, and tames glints
_FREQUENCY = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.fftfreq(_SIDE)[: _SIDE // 2]).ravel()
_ORDER = np.argsort(_FREQUENCY, kind="stable")
_ASCENDING = _FREQUENCY[_ORDER]


class Blur(Measure):
    columns: ClassVar = {
        "blur": "Decibels by which fine detail, less noise, is below coarse detail."
    }
    needs = "images"

    def take(self, view: View) -> dict[str, float]:
        height, width = view.grey.shape
        x, y, radius = view.iris or (width / 2, height / 2, max(width, height) / 6)
        # Whole steps only: any other resampling would colour the noise, which must stay white.
        step = max(round(radius / _RADIUS), 1)
        patch = cv2.getRectSubPix(view.grey, (_SIDE * step,) * 2, (int(x) + 0.5, int(y) + 0.5))
        roots = shrink(cv2.LUT(patch, _ROOTS), (_SIDE, _SIDE))
        level = cv2.mean(roots)[0]
        spectrum = cv2.dft((roots - level) * _WINDOW, flags=cv2.DFT_COMPLEX_OUTPUT)[:, : _SIDE // 2]
        power = (spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2).ravel()[_ORDER]

        def band(low: float, high: float) -> float:
            return float(power[slice(*np.searchsorted(_ASCENDING, (low, high)))].mean())

        radius = max(radius / step, _LEAST_RADIUS)
        coarse, fine = (band(low / radius, high / radius) for low, high in (_COARSE, _FINE))
        # Rounding a smooth, dark image to 8 bits draws contours, which are not detail either.
        rounding = _GAIN / 12 / (2 * level * step) ** 2
        detail = fine - 1.4 * band(_NOISE, 1) - 3 * rounding
        return {"blur": min(10 * np.log10(coarse / detail), _MOST) if detail > 0 else _MOST}
