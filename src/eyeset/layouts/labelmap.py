"""CVAT's `labelmap.txt`, which names the colours of its class masks."""

import re
from collections.abc import Iterable

from eyeset.eye.regions import NONE
from eyeset.files.file import File, essential
from eyeset.files.limits import UnusableError
from eyeset.files.masks.palette import Palette
from eyeset.files.masks.raster import Value
from eyeset.layouts.plan import Plan

FILE_NAME = "labelmap.txt"
CLASS_MASKS = re.compile(r"(^|/)SegmentationClass(?=/|$)", re.I)
OBJECT_MASKS = re.compile(r"(^|/)SegmentationObject(?=/|$)", re.I)

_LINE = re.compile(r"\s*([^:]+?)\s*:\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)")


def among(files: Iterable[File]) -> list[File]:
    return [file for file in files if file.base.lower() == FILE_NAME]


def follow(plan: Plan, files: list[File]) -> None:
    """Read the plan's masks by these label maps, wherever --palette does not say otherwise."""
    classes: dict[Value, str] = {}
    for file in files:
        with essential(plan.claim(file)):
            _add_classes(file, classes)
    if classes:
        labels = plan.label_classes(classes.values(), FILE_NAME)
        colours = {colour: labels.get(name, NONE) for colour, name in classes.items()}
        plan.palette = Palette(colours | dict(plan.palette.values), plan.palette.names)


def _add_classes(file: File, classes: dict[Value, str]) -> None:
    for number, line in enumerate(file.text().splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if (match := _LINE.match(line)) is None:
            raise UnusableError(f"should have `name:red,green,blue` on line {number}")
        colour = int(match[2]), int(match[3]), int(match[4])
        if classes.setdefault(colour, match[1]) != match[1]:
            raise UnusableError(f"gives {classes[colour]} and {match[1]} the same colour")
