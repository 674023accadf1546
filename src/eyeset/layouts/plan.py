"""What a source's files are for, worked out from their names before any image is decoded."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eyeset.datasets.manifest import Manifest
from eyeset.datasets.writer import Rejection
from eyeset.errors import some
from eyeset.files.file import PICTURE_SUFFIXES, File
from eyeset.files.masks.palette import Palette

Facts = dict[str, Any]  # values of index columns


class MaskFile(NamedTuple):
    file: File
    region: str | None  # None for a label map
    stem: str  # of the photograph that it is for
    place: str  # its folder, less the part that says it holds masks


class Drawing(NamedTuple):
    """A mask that is given as shapes."""

    source: str
    draw: Callable[[tuple[int, int]], np.ndarray]  # the label map, for a (width, height)
    size: tuple[int, int] | None = None  # of the image that it was drawn on, if that is said


@dataclass(slots=True, eq=False)
class Entry:
    """A photograph that is to become a row."""

    photo: File
    facts: Facts = field(default_factory=dict)
    masks: tuple[MaskFile, ...] = ()
    drawing: Drawing | None = None

    def mask_names(self) -> list[str]:
        return [mask.file.name for mask in self.masks] or (
            [self.drawing.source] if self.drawing else []
        )


@dataclass
class Plan:
    """Each file is in exactly one place: unclaimed, in an entry, rejected, or read as a table."""

    unclaimed: dict[str, File]
    rejections: list[Rejection]
    palette: Palette
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    declared: set[str] = field(default_factory=set)  # columns that the source has
    layout: str = ""
    infrared: bool = False
    exported: Manifest | None = None  # of the eyeset export that this source is

    def has_masks(self) -> bool:
        return any(entry.mask_names() for entry in self.entries)

    def having(self, *suffixes: str) -> list[File]:
        return [file for file in self.unclaimed.values() if file.suffix in suffixes]

    def pictures(self) -> list[File]:
        return self.having(*PICTURE_SUFFIXES)

    def claim(self, file: File) -> File:
        self.unclaimed.pop(file.name, None)
        return file

    def reject(self, file: File, reason: str, fault: bool = True) -> None:
        self.rejections.append(Rejection(self.claim(file).name, reason, fault))

    def label_classes(self, classes: Collection[str], where: str) -> dict[str, int]:
        labels = self.palette.labels_of(classes, where)
        if unused := sorted({*classes} - {*labels}):
            self.notes.append(f"Classes that are no region were left out: {some(unused)}.")
        return labels
