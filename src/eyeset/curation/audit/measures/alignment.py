"""Whether a mask's edges lie on its image's edges."""

from typing import ClassVar

import cv2
import numpy as np

from eyeset.curation.audit.measure import Measure
from eyeset.curation.audit.view import RADIUS, View
from eyeset.curation.filters import shrink, smooth
from eyeset.eye.regions import IRIS, NONE, PUPIL, filled, outlines

_REACH = RADIUS // 2  # one iris radius, at half the close-up's size
_SLACK = 2  # pixels by which a hand may miss
# How bright each label is expected to be: skin, sclera, iris, pupil.
_TONES = np.array([0.8, 1.0, 0.0, 0.0] + [0] * 252, np.float32)
_PUPIL_TONE = np.array([0.0, 0.0, 0.0, 0.8] + [0] * 252, np.float32)
_LOGS = np.log(np.arange(256, dtype=np.float32) + 10)
_FAINT = 0.012  # a slope of log brightness that may be noise


class Alignment(Measure):
    columns: ClassVar = {
        "misfit": "0 if the mask fits best where it lies, 1 if its edges meet none of the image's.",
        "mask_offset": "How far the mask would move to fit best, in iris radii.",
    }
    needs = "masks"

    def take(self, view: View) -> dict[str, float]:
        close = view.close
        if view.modelled or close.mask is None or view.iris is None or not close.mask.any():
            return {}
        half = close.grey.shape[1] // 2, close.grey.shape[0] // 2
        seen = _slopes(shrink(cv2.LUT(close.grey, _LOGS), half))
        # An edge counts by its direction alone, so that a glint is one edge among many.
        seen = _spectrum(seen / (np.abs(seen) + _FAINT))
        mask = close.mask
        if "pupil" not in view.sample.regions:  # it lies in whatever the iris encloses
            mask = np.where(
                filled(mask.shape, outlines(mask == IRIS)) & (mask == NONE), PUPIL, mask
            )
        outer, pupil = (
            _agreement(seen, _spectrum(_slopes(shrink(cv2.LUT(mask, tones), half))))
            for tones in (_TONES, _PUPIL_TONE)
        )
        fit = outer + np.abs(pupil)  # a pupil that is lit along the lens's axis is bright
        here = slice(_REACH - _SLACK, _REACH + _SLACK + 1)
        _, best, _, (x, y) = cv2.minMaxLoc(fit)
        return {
            "misfit": min(1 - fit[here, here].max() / best, 1) if best > 1e-6 else 1,
            "mask_offset": np.hypot(x - _REACH, y - _REACH) / _REACH,
        }


def _slopes(plane: np.ndarray) -> np.ndarray:
    """The gradient, as complex numbers."""
    soft = smooth(plane, 0.7)
    parts = [cv2.Sobel(soft, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)]
    return cv2.merge(parts).view(np.complex64)[..., 0]


def _spectrum(slopes: np.ndarray) -> np.ndarray:
    padded = np.zeros((slopes.shape[0] + _REACH, slopes.shape[1] + _REACH), np.complex64)
    padded[:-_REACH, :-_REACH] = slopes
    return cv2.dft(padded[..., None].view(np.float32))


def _agreement(seen: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The dot product of two fields of slopes, from their spectra, for each shift within reach."""
    product = cv2.idft(cv2.mulSpectrums(seen, drawn, 0, conjB=True))[..., 0]
    shifts = np.arange(-_REACH, _REACH + 1)
    return product[np.ix_(shifts, shifts)]
