"""Mask repair exactly as Golob et al. publish it, for comparison."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA

if TYPE_CHECKING:
    from eyeset.curation.anatomy.region import Region

# The paper's areas of 2,500 and 5,000 pixels are for frames of 3000x1700.
_LEAST_IRIS, _LEAST_SCLERA = 2500 / (3000 * 1700), 5000 / (3000 * 1700)


def golob(mask: np.ndarray) -> np.ndarray | None:
    """The largest pieces level with the sclera, as convex hulls. None if there is no sclera."""
    from eyeset.curation.anatomy.region import regions_of

    scleras, irises, pupils = map(_outlines, regions_of(mask))
    if not scleras or cv2.contourArea(scleras[0]) <= _LEAST_SCLERA * mask.size:
        return None
    top, bottom = _span(scleras[0])
    mended = np.zeros(mask.shape, np.uint8)
    for outline in scleras:
        first, last = _span(outline)
        if first <= bottom and last >= top:
            cv2.fillPoly(mended, [cv2.convexHull(outline)], (SCLERA,))
    for label, outlines in ((IRIS, irises), (PUPIL, pupils)):
        for outline in outlines[:1]:
            level = top <= sum(_span(outline)) / 2 <= bottom
            if level and cv2.contourArea(outline) > _LEAST_IRIS * mask.size:
                shape = cv2.convexHull(outline) if label == IRIS else outline
                cv2.fillPoly(mended, [shape], (label,))
    return mended


def _outlines(region: "Region") -> list[np.ndarray]:
    return sorted((piece.outline() for piece in region.pieces()), key=cv2.contourArea, reverse=True)


def _span(outline: np.ndarray) -> tuple[int, int]:
    _, top, _, height = cv2.boundingRect(outline)
    return top, top + height - 1
