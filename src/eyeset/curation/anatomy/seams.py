"""Which region fell short of a missing edge. A mask cannot show that, but its image can."""

import cv2
import numpy as np

from eyeset.curation.anatomy.defects import Side
from eyeset.eye.picture import grey
from eyeset.eye.regions import NONE, bounding_box

_CLEAR = 0.8  # of the gap must look like one region; drawn edges are often a little off


def side_by_image(
    image: np.ndarray, mask: np.ndarray, outer: np.ndarray, inner: np.ndarray
) -> Side:
    """`outer` and `inner` are `mask` with its gaps given wholly to that side."""
    radius = max(round(0.06 * np.sqrt(np.count_nonzero(inner))), 2)
    disputed = (outer != inner) & (mask == NONE)
    if not disputed.any():
        return "halfway"
    box = bounding_box(disputed, radius)
    greys, drawn, gap = grey(image[box]).astype(np.float32), mask[box], disputed[box]

    def around(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values.astype(np.float32), (2 * radius + 1, 2 * radius + 1))[gap]

    # The grey that each label has near each pixel of the gap.
    usual = np.array([around(greys * (drawn == n)) / (around(drawn == n) + 1e-6) for n in range(4)])
    misfit, pixels = np.abs(usual - greys[gap]), np.arange(gap.sum())
    like_outer = np.mean(misfit[outer[box][gap], pixels] < misfit[inner[box][gap], pixels])
    return "outer" if like_outer > _CLEAR else "inner" if like_outer < 1 - _CLEAR else "halfway"
