"""Mending one label map until nothing more is found."""

from collections.abc import Collection

import numpy as np

from eyeset.curation.anatomy.defects import find_defects
from eyeset.curation.anatomy.doubts import missing_regions, pupil_outside
from eyeset.curation.anatomy.drawing import Drawing, frame_of
from eyeset.curation.anatomy.seams import Seam, seams
from eyeset.curation.anatomy.terms import CLOSED, Side
from eyeset.eye.regions import known_among

_PASSES = 6  # one mend can uncover another; a mask that has not settled by then is left alone


class Mending:
    """`doubts` are what is still wrong afterwards, for a person to look at."""

    def __init__(
        self, mask: np.ndarray, regions: Collection[str], widest_gap: float, side: Side = "halfway"
    ) -> None:
        self._mask, self._drawn = mask, Drawing.of(mask)
        self._mended, self.closes_gaps = self._drawn, False
        self.doubts = tuple(self._mend(regions, widest_gap, side))

    def mask(self) -> np.ndarray:
        """The very same array if nothing has changed."""
        return (
            self._mask if self._mended is self._drawn else self._mended.mask(frame_of(self._mask))
        )

    def seams(self, image: np.ndarray) -> list[Seam]:
        return seams(image, self._drawn, self._mended)

    def _mend(self, regions: Collection[str], widest_gap: float, side: Side) -> list[str]:
        eye, gaps = self._drawn, []  # the pixels of gap that each pass finds
        if not eye.labelled:
            return ["the mask is empty"]
        if "sclera" in missing_regions(eye, regions):
            return [CLOSED]
        for _ in range(_PASSES):
            known = known_among(eye.drawn, regions)
            found = find_defects(eye, known, widest_gap, side)
            gaps.append(found.gaps)
            if found.mended is eye:
                break
            eye = found.mended
        else:
            return ["its pieces do not settle into one eye"]
        if (pupil_outside(eye) or 0) > 0.5:  # the hole that it left may be its true place
            return ["the pupil lies outside the iris"]
        self._mended, self.closes_gaps = eye, gaps[0] > 0
        doubts = [f"the {region} is in separate pieces" for region in found.split]
        doubts += [f"no {region} is drawn" for region in missing_regions(eye, known)]
        return doubts + ["a large part of the eye has no label"] * found.hollow
