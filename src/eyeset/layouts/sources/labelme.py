"""LabelMe: one JSON file of shapes for each photograph, which it may also hold."""

import base64
import io
import math
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from PIL import Image, ImageDraw

from eyeset.files.file import PICTURE_SUFFIXES, File, folded
from eyeset.files.limits import UnusableError
from eyeset.files.photos import decode_stored, open_header
from eyeset.layouts.annotations import (
    Annotation,
    Shape,
    attach,
    mentions,
    points_of,
    read_json,
    well_formed,
)
from eyeset.layouts.finder import Finder, base_name
from eyeset.layouts.layout import Layout
from eyeset.layouts.plan import Plan

_WITHOUT_AREA = ("point", "points", "line", "linestrip")


class LabelMe(Layout):
    name = "labelme"

    def share(self, plan: Plan) -> float:
        return any(_files(plan))

    def set_aside(self, plan: Plan) -> None:
        """A photograph that is only inside its JSON file is offered as a file beside it."""
        stems = {folded(file.stem) for file in plan.pictures()}
        for file in _files(plan):
            if folded(file.stem) in stems:
                continue
            try:
                with well_formed("is not a LabelMe file"):
                    content = read_json(file)
                    stem = base_name(content.get("imagePath") or "").rpartition(".")[0]
                    if content.get("imageData") and folded(stem) not in stems:
                        name = file.name[: -len(file.suffix)] + PICTURE_SUFFIXES[0]
                        plan.unclaimed[name] = File(name, _Embedded(), file)
            except UnusableError as error:
                plan.reject(file, str(error))

    def annotate(self, plan: Plan) -> None:
        finder, annotations = Finder(plan.entries), []
        for file in _files(plan):
            try:
                with well_formed("is not a LabelMe file"):
                    annotations.append(_annotation(plan.claim(file), finder))
            except UnusableError as error:
                plan.reject(file, str(error))
        attach(plan, annotations, _fill, "the LabelMe files")


class _Embedded:
    def size(self, key: File) -> int:
        return key.size

    def open(self, key: File) -> IO[bytes]:
        with well_formed("holds a damaged image"):
            return io.BytesIO(base64.b64decode(read_json(key)["imageData"]))


def _files(plan: Plan) -> Iterator[File]:
    return (file for file in plan.having(".json") if mentions(file, "shapes"))


def _annotation(file: File, finder: Finder) -> Annotation:
    content = read_json(file)
    shapes = [
        Shape(str(shape["label"]), shape)
        for shape in content["shapes"]
        if shape.get("shape_type") not in _WITHOUT_AREA
    ]
    # The file's own name comes first: `imagePath` goes stale when a pair is renamed.
    image = file.stem if finder.find(file.stem, file.folder) else content.get("imagePath") or ""
    if base_name(content.get("imagePath") or "").rpartition(".")[0] == file.stem:
        image = base_name(content["imagePath"])
    sides = content.get("imageWidth"), content.get("imageHeight")
    size = (int(sides[0]), int(sides[1])) if all(sides) else None
    return Annotation(file.name, image, file.folder, shapes, size)


def _fill(shape: Any, frame: tuple[int, int]) -> np.ndarray:
    """As LabelMe itself draws shapes, outline included."""
    canvas = Image.new("1", frame[::-1])
    draw, kind = ImageDraw.Draw(canvas), shape.get("shape_type") or "polygon"
    if kind == "polygon":
        draw.polygon(points_of(shape["points"]).ravel().tolist(), fill=1, outline=1)
    elif kind == "circle":
        (x, y), radius = shape["points"][0], math.dist(*shape["points"])
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=1, outline=1)
    elif kind == "rectangle":
        corners = np.array(shape["points"], float)
        draw.rectangle((*corners.min(axis=0), *corners.max(axis=0)), fill=1, outline=1)
    elif kind == "mask":
        open_header(data := base64.b64decode(shape["mask"]))
        left, top = map(int, shape["points"][0])
        canvas.paste(Image.fromarray(np.atleast_3d(decode_stored(data))[..., 0] > 0), (left, top))
    else:
        raise ValueError(f"`{kind}` is not a known kind of shape")
    return np.asarray(canvas)
