"""What a source's files are for, worked out from their names before any image is decoded."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eyeset.datasets.manifest import Manifest
from eyeset.datasets.writer import Rejection
from eyeset.errors import some
from eyeset.layouts.files import PICTURE_SUFFIXES, File, folded
from eyeset.layouts.masks.palette import Palette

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


def base_name(path: str) -> str:
    """The last part of a path from any system."""
    return path.replace("\\", "/").rpartition("/")[2]


class Finder:
    """Finds the photograph that a table or an annotation names."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_stem = defaultdict[str, list[Entry]](list)
        for entry in entries:
            self._by_stem[folded(entry.photo.stem)].append(entry)

    def find(self, name: str, folder: str = "") -> list[Entry]:
        """The best matches for a name that was written in `folder`. One is an answer."""
        *parents, base = (
            part for part in ("", *folded(name).split("/")) if part not in (".", "..")
        )
        stem, _, suffix = base.rpartition(".")
        stem = stem if f".{suffix}" in PICTURE_SUFFIXES else base
        written, home = [*filter(None, parents)], [*filter(None, folded(folder).split("/"))]

        def fit(entry: Entry) -> tuple[bool, ...]:
            actual = [*filter(None, folded(entry.photo.folder).split("/"))]
            shared = min(len(actual), len(written))
            return (
                actual[len(actual) - shared :] == written[len(written) - shared :],
                actual == home + written and bool(home or written),
                actual == written and bool(written),
                actual[: len(home)] == home,
                {*home} <= {*actual},
                home[-1:] == actual[-1:],
                bool(written and actual),
                folded(entry.photo.base) == base,
                name.endswith(entry.photo.base),
                actual == home,
            )

        namesakes = self._by_stem.get(stem, [])
        if len(namesakes) == 1 and not written:
            return namesakes
        fits = {entry: fit(entry) for entry in namesakes}
        best = max(fits.values(), default=(False,))
        # A path from another machine leads nowhere here, so its last part has to do.
        foreign = name.startswith(("/", "\\")) or ":" in name
        return [entry for entry in fits if fits[entry] == best and (best[0] or foreign)]
