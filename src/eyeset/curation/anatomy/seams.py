"""Where two regions of a mask meet, and where its image says that they do."""

import math
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from eyeset.eye.picture import grey
from eyeset.eye.regions import IRIS, PUPIL

if TYPE_CHECKING:
    from eyeset.curation.anatomy.drawing import Drawing

_REACH = 0.08  # either side of a seam. Lengths are shares of the square root of the eye's area.
_SHORTEST = 12  # pixels
_LOGS = np.log(np.arange(256) + 5)  # people see, and draw, the edge where these change fastest


class Seam(NamedTuple):
    """The line between two regions, once any gap along it is shared between them."""

    inner: int  # the label inside it
    length: float
    gap: float  # its mean width
    edge: float  # how far outward of the line the image changes fastest


def seams(image: np.ndarray, drawn: "Drawing", mended: "Drawing") -> list[Seam]:
    """`mended` is `drawn` with its gaps shared halfway."""
    size, filled = math.sqrt(mended.labelled.area), mended.labelled - drawn.labelled
    reach, found = max(round(_REACH * size), 4), []
    for label, outer, inner in (
        (IRIS, mended.sclera, mended.iris),
        (PUPIL, mended.iris, mended.pupil),
    ):
        if not (band := (outer & inner.grown(reach)) | (inner & outer.grown(reach))):
            continue
        left, top, width, height = window = band.window()
        to_outer, to_inner = (
            cv2.distanceTransform((~region.pixels(window)).view(np.uint8), cv2.DIST_L2, 5)
            for region in (outer, inner)
        )
        outward = to_inner - to_outer
        near = band.pixels(window) & (np.abs(outward) < reach)
        outward = outward[near]
        length = np.count_nonzero(np.abs(outward) < 1.2) / 1.8
        if length >= _SHORTEST:
            greys = grey(image[top : top + height, left : left + width])[near]
            edge = _steepest(outward - 0.5 * np.sign(outward), greys, reach)
            gap = np.count_nonzero(filled.pixels(window) & near) / length
            found.append(Seam(label, length / size, gap / size, edge / size))
    return found


def _steepest(places: np.ndarray, greys: np.ndarray, reach: int) -> float:
    """Where the mean grey changes fastest, to a part of a pixel."""
    bins = np.floor(places + reach).astype(int)
    counts = np.bincount(bins)
    at, level = (
        np.bincount(bins, part)[counts > 0] / counts[counts > 0] for part in (places, _LOGS[greys])
    )
    slopes = np.diff(level) / np.maximum(np.diff(at), 0.5)
    rising, taps = slopes[None] * np.sign(slopes.sum()), 2 * int(reach / 5 + 0.5) + 1
    [slopes] = cv2.GaussianBlur(rising, (taps, 1), reach / 20, borderType=cv2.BORDER_REPLICATE)
    strong = np.clip(slopes - slopes.max() / 2, 0, None)
    return float(strong @ (at[1:] + at[:-1]) / 2 / (strong.sum() + 1e-9))
