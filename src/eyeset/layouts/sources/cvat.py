"""CVAT's segmentation masks, and the `labelmap.txt` that names their colours."""

import re

from eyeset.errors import EyesetError
from eyeset.eye.regions import NONE
from eyeset.layouts.files import MASK_SUFFIXES, File, essential
from eyeset.layouts.layout import Layout
from eyeset.layouts.limits import UnusableError
from eyeset.layouts.masks.palette import Palette
from eyeset.layouts.masks.raster import BLACK, Value
from eyeset.layouts.pairing import claim_mask
from eyeset.layouts.plan import MaskFile, Plan

_CLASS_MASKS = re.compile(r"(^|/)SegmentationClass(?=/|$)", re.I)
_LINE = re.compile(r"\s*([^:]+?)\s*:\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)")


class Cvat(Layout):
    name = "cvat"
    extends_folder = True

    def share(self, plan: Plan) -> float:
        return any(_label_maps(plan))

    def set_aside(self, plan: Plan) -> None:
        if not (files := _label_maps(plan)):
            raise EyesetError("The cvat layout needs a labelmap.txt.")
        classes: dict[Value, str] = {}
        for file in files:
            with essential(plan.claim(file)):
                _add_classes(file, classes)
        labels = plan.label_classes(classes.values(), files[0].name)
        colours = {colour: labels.get(name, NONE) for colour, name in classes.items()}
        stated = {value: n for value, n in plan.palette.values.items() if n or value not in colours}
        plan.palette = Palette({BLACK: NONE} | colours | stated)
        for file in plan.pictures():
            if "segmentationobject" in file.folder.lower().split("/"):
                plan.reject(file, "numbers objects, not classes", fault=False)

    def masks(self, plan: Plan, suffix: str) -> list[MaskFile]:
        files = [file for file in plan.having(*MASK_SUFFIXES) if _CLASS_MASKS.search(file.folder)]
        masks = [claim_mask(plan, f, None, _CLASS_MASKS.sub("", f.folder), "") for f in files]
        return masks or super().masks(plan, suffix)


def _label_maps(plan: Plan) -> list[File]:
    return [file for file in plan.having(".txt") if file.stem.lower() == "labelmap"]


def _add_classes(file: File, classes: dict[Value, str]) -> None:
    for number, line in enumerate(file.text().splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if (match := _LINE.match(line)) is None:
            raise UnusableError(f"should have `name:red,green,blue` on line {number}")
        colour = int(match[2]), int(match[3]), int(match[4])
        if classes.setdefault(colour, match[1]) != match[1]:
            raise UnusableError(f"gives {classes[colour]} and {match[1]} the same colour")
