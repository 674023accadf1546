"""COCO instance segmentation: JSON files of polygons or run lengths."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from eyeset.errors import EyesetError
from eyeset.files import limits
from eyeset.files.file import File, essential
from eyeset.layouts.annotations import (
    Annotation,
    Shape,
    attach,
    mentions,
    points_of,
    read_json,
    well_formed,
)
from eyeset.layouts.finder import base_name
from eyeset.layouts.layout import Layout
from eyeset.layouts.plan import Plan
from eyeset.layouts.shapes import rle
from eyeset.layouts.shapes.polygons import covering_centres
from eyeset.layouts.spellings import split_of


class Coco(Layout):
    name = "coco"

    def share(self, plan: Plan) -> float:
        return any(_files(plan))

    def annotate(self, plan: Plan) -> None:
        if not (files := list(_files(plan))):
            raise EyesetError("The coco layout needs a JSON file of `images` and `annotations`.")
        annotations: list[Annotation] = []
        for file in files:
            with essential(plan.claim(file)), well_formed("is not a COCO file"):
                annotations += _annotations(file, read_json(file))
        attach(plan, annotations, _fill, files[0].name)


def _files(plan: Plan) -> Iterator[File]:
    for file in plan.having(".json"):
        if mentions(file, "shapes", first=4096):  # one of LabelMe's many
            continue
        with essential(file):
            limits.check_bytes(file.size, limits.ANNOTATION_BYTES)
        if mentions(file, "images", "file_name") or mentions(file, "annotations", "category_id"):
            yield file


def _annotations(file: File, content: Any) -> Iterator[Annotation]:
    names = {category["id"]: str(category["name"]) for category in content.get("categories", ())}
    shapes = defaultdict(list)
    for item in content.get("annotations", ()):
        if item["category_id"] not in names:
            raise ValueError(f"category {item['category_id']} has no name")
        shapes[item["image_id"]].append(Shape(names[item["category_id"]], item.get("segmentation")))
    if len({image["id"] for image in content["images"]}) < len(content["images"]):
        raise ValueError("two images share an id")
    # instances_train2017.json is about the images of train2017/, or else of the train split.
    part = re.split(r"[-_.]", file.stem)[-1]
    home = file.folder.removesuffix("annotations")
    for image in content["images"]:
        name, sides = image["file_name"], (image.get("width"), image.get("height"))
        yield Annotation(
            source=f"{file.name}:{base_name(name)}",
            image=name,
            folder=f"{home}/{part}" if split_of(part) and "/" not in name else home,
            shapes=shapes[image["id"]],
            size=(int(sides[0]), int(sides[1])) if all(sides) else None,
            split=split_of(part),
            blank=bool(image.get("regions")),
        )


def _fill(segmentation: Any, shape: tuple[int, int]) -> np.ndarray:
    if not segmentation:
        raise ValueError("it has a box and no outline")
    if isinstance(segmentation, dict):
        if tuple(segmentation["size"]) != shape:
            raise ValueError(f"its height and width are {segmentation['size']}, not {[*shape]}")
        return rle.decode(segmentation["counts"], shape)
    polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
    return np.any([covering_centres(points_of(polygon), shape) for polygon in polygons], axis=0)
