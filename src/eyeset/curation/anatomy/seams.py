"""Where two regions of a mask meet, and where its image says that they do."""

from typing import NamedTuple

import cv2
import numpy as np

from eyeset.eye.picture import grey
from eyeset.eye.regions import IRIS, NONE, PUPIL, SCLERA, bounding_box

_REACH = 0.08  # either side of a seam. Lengths are shares of the square root of the eye's area.
_SHORTEST = 12  # pixels
_LOGS = np.log(np.arange(256) + 5)  # people see, and draw, the edge where these change fastest


class Seam(NamedTuple):
    """The line between two regions, once any gap along it is shared between them."""

    inner: int  # the label inside it
    length: float
    gap: float  # its mean width
    edge: float  # how far outward of the line the image changes fastest


def seams(image: np.ndarray, mask: np.ndarray, mended: np.ndarray) -> list[Seam]:
    """`mended` is `mask` with its gaps shared halfway."""
    box = bounding_box(mended)
    labels, blank, size = mended[box], mask[box] == NONE, np.sqrt(np.count_nonzero(mended[box]))
    reach, found = max(round(_REACH * size), 4), []
    for outer, inner in ((SCLERA, IRIS), (IRIS, PUPIL)):
        if not ((labels == outer).any() and (labels == inner).any()):
            continue
        to_outer, to_inner = (
            cv2.distanceTransform((labels != label).view(np.uint8), cv2.DIST_L2, 5)
            for label in (outer, inner)
        )
        near = (np.minimum(to_outer, to_inner) == 0) & (np.maximum(to_outer, to_inner) < reach)
        outward = (to_inner - to_outer)[near]
        length = np.count_nonzero(np.abs(outward) < 1.2) / 1.8
        if length >= _SHORTEST:
            edge = _steepest(outward - 0.5 * np.sign(outward), grey(image[box])[near], reach)
            gap = np.count_nonzero(blank & near) / length
            found.append(Seam(inner, length / size, gap / size, edge / size))
    return found


def _steepest(places: np.ndarray, greys: np.ndarray, reach: int) -> float:
    """Where the mean grey changes fastest, to a part of a pixel."""
    from scipy.ndimage import gaussian_filter1d

    bins = np.floor(places + reach).astype(int)
    counts = np.bincount(bins)
    at, level = (
        np.bincount(bins, part)[counts > 0] / counts[counts > 0] for part in (places, _LOGS[greys])
    )
    slopes = np.diff(level) / np.maximum(np.diff(at), 0.5)
    slopes = gaussian_filter1d(slopes, reach / 20, mode="nearest") * np.sign(slopes.sum())
    strong = np.clip(slopes - slopes.max() / 2, 0, None)
    return float(strong @ (at[1:] + at[:-1]) / 2 / (strong.sum() + 1e-9))
