"""CVAT's segmentation masks: `SegmentationClass/` and `labelmap.txt`."""

from eyeset.errors import EyesetError
from eyeset.files.file import MASK_SUFFIXES
from eyeset.layouts import labelmap
from eyeset.layouts.labelmap import CLASS_MASKS, OBJECT_MASKS
from eyeset.layouts.layout import Layout
from eyeset.layouts.pairing import claim_mask
from eyeset.layouts.plan import MaskFile, Plan


class Cvat(Layout):
    name = "cvat"
    extends_folder = True

    def share(self, plan: Plan) -> float:
        return any(labelmap.among(plan.having(".txt")))

    def set_aside(self, plan: Plan) -> None:
        for file in plan.pictures():
            if OBJECT_MASKS.search(file.folder):
                plan.reject(file, "numbers objects, not classes", fault=False)

    def masks(self, plan: Plan, suffix: str) -> list[MaskFile]:
        if not (label_maps := labelmap.among(plan.having(".txt"))):
            raise EyesetError(f"The cvat layout needs a {labelmap.FILE_NAME}.")
        labelmap.follow(plan, label_maps)
        files = [file for file in plan.having(*MASK_SUFFIXES) if CLASS_MASKS.search(file.folder)]
        masks = [claim_mask(plan, f, None, CLASS_MASKS.sub("", f.folder), "") for f in files]
        if masks and not plan.pictures():
            raise EyesetError(
                "This CVAT export has no images. Ingest the folder of images, "
                "and name the export with --masks."
            )
        return masks or super().masks(plan, suffix)
