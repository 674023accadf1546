"""What the annotation tools' layouts share: named shapes, and the photographs they are on."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError, some
from eyeset.files import limits
from eyeset.files.file import File
from eyeset.files.limits import UnusableError
from eyeset.layouts.finder import Finder
from eyeset.layouts.plan import Drawing, Entry, Plan

Fill = Callable[[Any, tuple[int, int]], np.ndarray]  # a shape's pixels, in a height and width


class Shape(NamedTuple):
    name: str  # of its class
    outline: Any  # as the tool wrote it


class Annotation(NamedTuple):
    source: str
    image: str  # as the tool names it
    folder: str  # that the name starts from
    shapes: list[Shape]
    size: tuple[int, int] | None = None
    split: str | None = None
    blank: bool = False  # True where having no shapes is known to mean that nothing shows


@dataclass(frozen=True, slots=True)
class _Layers:
    fill: Fill
    outlines: list[tuple[int, Any]]

    def __call__(self, size: tuple[int, int]) -> np.ndarray:
        limits.check_pixels(*size)
        mask = np.zeros(size[::-1], np.uint8)
        with well_formed("has a shape that cannot be drawn"):
            for label, outline in sorted(self.outlines, key=lambda pair: pair[0]):
                mask[self.fill(outline, size[::-1])] = label  # pupil over iris over sclera
        return mask


def attach(plan: Plan, annotations: Iterable[Annotation], fill: Fill, where: str) -> None:
    """Give each photograph its shapes. One that has none stays unlabelled."""
    every, finder = list(annotations), Finder(plan.entries)
    classes = {shape.name for annotation in every for shape in annotation.shapes}
    labels = plan.label_classes(classes, where)
    for annotation in every:
        found = finder.find(annotation.image, annotation.folder)
        outlines = [(labels[name], line) for name, line in annotation.shapes if labels.get(name)]
        if len(found) != 1:
            rivals = some(entry.photo.name for entry in found)
            reason = f"could be for {rivals}" if found else "is an annotation with no image"
            plan.rejections.append(Rejection(annotation.source, reason, bool(outlines)))
            continue
        if annotation.split:
            found[0].facts.setdefault("split", annotation.split)
        if outlines or annotation.blank:
            _give(found[0], Drawing(annotation.source, _Layers(fill, outlines), annotation.size))


def points_of(numbers: Any) -> np.ndarray:
    points = np.array(numbers, np.float64).reshape(-1, 2)
    if not np.isfinite(points).all() or len(points) < 3:
        raise ValueError("a polygon needs three points")
    return points


def read_json(file: File) -> Any:
    try:
        return json.loads(file.text(limits.ANNOTATION_BYTES))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UnusableError(f"is not valid JSON: {error}") from None


def mentions(file: File, *keys: str, first: int = -1) -> bool:
    """Whether a JSON file has all these keys somewhere. Much quicker than parsing it."""
    with suppress(UnusableError):
        text = file.read(limits.ANNOTATION_BYTES, first).replace(b"\0", b"")  # UTF-16 too
        return all(f'"{key}"'.encode() in text for key in keys)
    return False


@contextmanager
def well_formed(fault: str) -> Iterator[None]:
    """Turns the errors that a file of the wrong structure causes into a reason."""
    try:
        yield
    except KeyError as missing:
        raise UnusableError(f"{fault}: {missing} is missing") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise UnusableError(f"{fault}: {error}") from None


def _give(entry: Entry, drawing: Drawing) -> None:
    if entry.drawing and entry.drawing.draw != drawing.draw:
        raise EyesetError(
            f"{entry.drawing.source} and {drawing.source} annotate {entry.photo.name} "
            "differently. Keep one of them."
        )
    entry.drawing = drawing
