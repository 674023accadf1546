"""Whether a mask's edges lie on its image's edges."""

from typing import ClassVar

import cv2
import numpy as np

from eyeset.curation.audit.measure import Measure
from eyeset.curation.audit.view import RADIUS, View
from eyeset.curation.filters import shrink, smooth
from eyeset.eye.regions import IRIS, NONE, PUPIL, SCLERA, filled, outlines, shrunk

_REACH = RADIUS // 2  # one iris radius, at half the close-up's size
_SLACK = 3  # pixels by which a hand may miss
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
        # Where the frame cuts an eye, neither the mask nor the image has an edge.
        shown = shrunk(view.in_frame(), 2)[::2, ::2]
        seen = _slopes(cv2.LUT(close.grey, _LOGS)) * shown
        # An edge counts by its direction alone, so that a glint is one edge among many.
        seen /= np.abs(seen) + _FAINT
        mask = close.mask
        if "pupil" not in view.sample.regions:  # it lies in whatever the iris encloses
            mask = np.where(
                filled(mask.shape, outlines(mask == IRIS)) & (mask == NONE), PUPIL, mask
            )
        lids, disc, pupil = (_slopes(mask >= label) * shown for label in (SCLERA, IRIS, PUPIL))
        limbus = -disc * np.clip(1 - np.abs(lids) / (np.abs(disc) + 1e-6), 0, 1)
        # Skin or a pupil may be darker or brighter than the iris, so an edge counts either way
        # round. Only the sclera is nearly always the brighter. Lashes make a lid's edge doubtful.
        lines = _either_way(lids) / 2 + _either_way(limbus) + _either_way(pupil)
        fit = _agreement(seen * seen, lines) + _agreement(seen, limbus) / 2
        here = slice(_REACH - _SLACK, _REACH + _SLACK + 1)
        _, best, _, (x, y) = cv2.minMaxLoc(fit)
        return {
            "misfit": min(1 - fit[here, here].max() / best, 1) if best > 1e-6 else 1,
            "mask_offset": np.hypot(x - _REACH, y - _REACH) / _REACH,
        }


def _either_way(slopes: np.ndarray) -> np.ndarray:
    """With their angles doubled, so that opposite slopes are the same."""
    return slopes * slopes / (np.abs(slopes) + 1e-6)


def _slopes(plane: np.ndarray) -> np.ndarray:
    """The gradient, at half the size, as complex numbers."""
    soft = smooth(shrink(plane.astype(np.float32), (plane.shape[1] // 2, plane.shape[0] // 2)), 0.7)
    parts = [cv2.Sobel(soft, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)]
    return cv2.merge(parts).view(np.complex64)[..., 0]


def _spectrum(slopes: np.ndarray) -> np.ndarray:
    padded = np.zeros((slopes.shape[0] + _REACH, slopes.shape[1] + _REACH), np.complex64)
    padded[:-_REACH, :-_REACH] = slopes
    return cv2.dft(padded[..., None].view(np.float32))


def _agreement(seen: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The dot product of two fields of slopes, for each shift within reach."""
    product = cv2.idft(cv2.mulSpectrums(_spectrum(seen), _spectrum(drawn), 0, conjB=True))[..., 0]
    shifts = np.arange(-_REACH, _REACH + 1)
    return product[np.ix_(shifts, shifts)]
