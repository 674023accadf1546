"""YOLO segmentation: a text file of polygons for each photograph, and the classes' names."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eyeset.errors import EyesetError
from eyeset.files.file import File, essential, folded
from eyeset.files.limits import UnusableError
from eyeset.layouts.annotations import Annotation, Shape, attach, points_of, well_formed
from eyeset.layouts.layout import Layout
from eyeset.layouts.plan import Plan
from eyeset.layouts.shapes.polygons import through_pixels

_LABELS = re.compile(r"(^|/)labels(?=/|$)", re.I)
_NAME_LISTS = ("classes.txt", "obj.names", "classes.names")
_POLYGON = re.compile(rb"\W*\d+( +-?[\d.e-]+){4}")


class Yolo(Layout):
    name = "yolo"

    def share(self, plan: Plan) -> float:
        files = (file for file in _files(plan) if file.size)
        return any(_POLYGON.match(file.read(first=200)) for file in files)

    def annotate(self, plan: Plan) -> None:
        names, where = _class_names(plan)
        annotations = []
        for file in _files(plan):
            try:
                with well_formed("is not a YOLO label file"):
                    shapes = list(_shapes(plan.claim(file), names))
            except UnusableError as error:
                plan.reject(file, str(error))
                continue
            folder = _LABELS.sub(r"\1images", file.folder)
            blank = plan.exported is not None
            annotations.append(Annotation(file.name, file.stem, folder, shapes, blank=blank))
        attach(plan, annotations, _fill, where)


def _files(plan: Plan) -> Iterator[File]:
    texts = [file for file in plan.having(".txt") if file.base not in _NAME_LISTS]
    photos = [*plan.pictures(), *(entry.photo for entry in plan.entries)] if texts else []
    places = {(photo.folder, folded(photo.stem)) for photo in photos}
    return (f for f in texts if _LABELS.search(f.folder) or (f.folder, folded(f.stem)) in places)


def _class_names(plan: Plan) -> tuple[dict[int, str], str]:
    """The classes by number, and the file that names them."""
    found = {}
    for file in list(plan.unclaimed.values()):
        if file.base in _NAME_LISTS or file.suffix in (".yaml", ".yml"):
            with essential(file), well_formed("does not list the classes"):
                if names := _listed_in(file):
                    found[plan.claim(file).name] = names
    for where, names in found.items():
        if rival := next((other for other in found if found[other] != names), None):
            raise EyesetError(f"{where} and {rival} name the classes differently. Keep one.")
        return names, where
    return {}, "the YOLO labels (which have no data.yaml)"


def _listed_in(file: File) -> dict[int, str]:
    names: Any = [line.strip() for line in file.text().strip().splitlines()]
    if file.base not in _NAME_LISTS:
        try:
            content = YAML(typ="safe").load(file.text())
        except YAMLError:
            raise UnusableError("is not valid YAML") from None
        names = content.get("names", ()) if isinstance(content, dict) else ()
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {int(number): str(name) for number, name in numbered}


def _shapes(file: File, names: dict[int, str]) -> Iterator[Shape]:
    for line in filter(str.strip, file.text().splitlines()):
        first, *numbers = line.split()
        number = int(float(first))
        if len(numbers) in (4, 5):
            raise UnusableError("holds boxes, not polygons")
        if names and number not in names:
            raise ValueError(f"class {number} has no name")
        if np.abs((points := points_of(numbers)) - 0.5).max() > 1:
            raise ValueError("its points are not fractions of the image's size")
        yield Shape(names.get(number, str(number)), points.tobytes())


def _fill(points: bytes, shape: tuple[int, int]) -> np.ndarray:
    return through_pixels(np.frombuffer(points).reshape(-1, 2) * shape[::-1], shape)
