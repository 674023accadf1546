"""Whether a mask could be that of an eye."""

from typing import Any, ClassVar

import cv2
import numpy as np

from eyeset.curation.anatomy.defects import find_defects
from eyeset.curation.anatomy.doubts import missing_regions, pupil_outside
from eyeset.curation.anatomy.drawing import Drawing
from eyeset.curation.audit.measure import Measure
from eyeset.curation.audit.view import View
from eyeset.eye.regions import LABELS, bounding_box


class Anatomy(Measure):
    columns: ClassVar = {
        "mask_area": "Labelled pixels.",
        "specks": "Per cent of the labelled pixels that stray outside the eye or into a region.",
        "holes": "Blank pixels inside a region, per cent of the labelled ones.",
        "gaps": "Blank pixels where two regions should meet, per cent of the labelled ones.",
        "split_regions": "Regions in large pieces that anatomy does not explain.",
        "missing_regions": "Regions that the set labels and this mask lacks.",
        "pupil_outside": "Share of the pupil outside the iris.",
        "eye_width": "Width of the opening between the lids, in iris diameters.",
        **{f"{region}_share": f"Per cent of the frame that is {region}." for region in LABELS},
    }
    needs = "masks that label the regions concerned"
    contents = ("eyes", "masks")

    def take(self, view: View) -> dict[str, Any]:
        sample = view.sample
        if sample.mask is None or view.modelled:
            return {}
        eye = sample.mask[bounding_box(sample.mask)]
        if not eye.size:
            return {"mask_area": 0}
        drawn = Drawing.of(sample.mask)
        area, found = drawn.labelled.area, find_defects(drawn, sample.regions)
        taken = {
            "mask_area": area,
            "specks": 100 * (found.outliers + found.inliers) / area,
            "holes": 100 * found.holes / area,
            "gaps": 100 * found.gaps / area,
            "split_regions": len(found.split),
            "missing_regions": len(missing_regions(drawn, sample.regions)) + found.hollow,
            "pupil_outside": pupil_outside(found.mended),
        }
        for region in sample.regions:
            pixels = np.count_nonzero(eye == LABELS[region])
            taken[f"{region}_share"] = 100 * pixels / sample.mask.size
        if sample.geometry.iris and "sclera" in sample.regions:
            _, _, width, height = found.mended.labelled.window()
            diameters = max(width, height) / (2 * sample.geometry.iris.r)
            framed = cv2.countNonZero(sample.mask[1:-1, 1:-1]) == area
            taken["eye_width"] = diameters if framed or diameters > 1 else None  # it goes on unseen
        return taken
