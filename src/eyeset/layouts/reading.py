"""An entry of the plan as a sample: its photograph, its mask and what is known about it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.datasets.schema import CIRCLE_COLUMNS, INDEX, geometry_of
from eyeset.datasets.writer import Rejection
from eyeset.eye.lookalikes import thumbnail
from eyeset.eye.picture import grey, resize_labels
from eyeset.eye.regions import PUPIL, in_order, known_regions
from eyeset.eye.sample import Sample
from eyeset.files.limits import UnusableError
from eyeset.files.masks.encoding import decide
from eyeset.files.photos import Photo, open_header, read_photo, upright
from eyeset.layouts.plan import Entry, Facts, Plan

_HEADER_BYTES = 1 << 17
_STANDARD = frozenset(INDEX.names)
_FIELDS = _STANDARD - {*CIRCLE_COLUMNS, "regions", "geometry_source", "label_source"}


class Reading(NamedTuple):
    sample: Sample | None
    rejections: list[Rejection]
    thumbnail: np.ndarray
    drawn: tuple[str, ...] | None = None  # by a label map or shapes; None if it has neither


class Reader:
    """Reads the entries of one plan, from any thread."""

    def __init__(self, plan: Plan) -> None:
        self._infrared, self._exported = plan.infrared, plan.exported
        sets = defaultdict(list)
        for entry in plan.entries:
            for mask in entry.masks:
                sets[mask.region].append(mask.file)
        self.encodings = {
            region: decide(files, region, plan.palette.values) for region, files in sets.items()
        }

    def read(self, entry: Entry) -> Reading:
        try:
            photo = read_photo(entry.photo.read(), self._infrared)
            if not entry.mask_names() and not self._exported:
                _refuse_mask(photo)
        except UnusableError as error:
            lost = f"is the mask of {entry.photo.name}, which was rejected"
            masks = [Rejection(mask.file.name, lost, False) for mask in entry.masks]
            return Reading(None, [Rejection(entry.photo.name, str(error)), *masks], np.empty(0))
        rejections: list[Rejection] = []
        layers = dict(self._layers(entry, photo, rejections))
        sample, drawn = _unlabelled(entry, photo), None
        if layers:
            mask = reduce(np.maximum, layers.values())  # pupil lies over iris over sclera
            regions = known_regions(mask, [*filter(None, layers)])
            drawn = regions if None in layers else None
            sample = replace(
                sample.with_mask(mask),
                regions=in_order({*regions, *entry.facts.get("regions", ())}),
                label_source=entry.facts.get("label_source", "provided"),
            )
        return Reading(sample.packed(), rejections, thumbnail(photo.preview), drawn)

    def seems_sound(self, entry: Entry) -> bool:
        """Whether the files' headers show nothing wrong. Nothing is decoded."""
        files = [entry.photo, *(mask.file for mask in entry.masks if mask.file.suffix != ".npy")]
        try:
            sizes = {open_header(file.read(first=_HEADER_BYTES)).size for file in files}
        except UnusableError:
            return False
        return len(sizes | {*filter(None, [entry.drawing and entry.drawing.size])}) == 1

    def _layers(
        self, entry: Entry, photo: Photo, rejections: list[Rejection]
    ) -> Iterator[tuple[str | None, np.ndarray]]:
        makers = [
            (mask.region, mask.file.name, partial(self.encodings[mask.region].read, mask.file))
            for mask in entry.masks
        ]
        if (drawing := entry.drawing) and not makers:
            height, width = photo.picture.shape[:2]
            makers = [
                (None, drawing.source, partial(drawing.draw, drawing.size or (width, height)))
            ]
        for region, source, make in makers:
            try:
                yield region, _lined_up(make(), photo, entry.photo.name)
            except UnusableError as error:
                rejections.append(Rejection(source, str(error)))


def _unlabelled(entry: Entry, photo: Photo) -> Sample:
    facts = entry.facts
    fields: Facts = {"bit_depth": photo.bit_depth} | {n: facts[n] for n in _FIELDS & facts.keys()}
    sample = Sample(
        picture=photo.picture,
        source=entry.photo.name,
        extra={name: value for name, value in facts.items() if name not in _STANDARD},
        **fields,
    )
    geometry, source = geometry_of(facts), facts.get("geometry_source", "provided")
    if source != "mask" and (geometry.pupil or geometry.iris):
        return replace(sample, geometry=geometry, geometry_source=source)
    return sample


def _refuse_mask(photo: Photo) -> None:
    """No photograph is made of labels, or of pure black and full brightness, alone."""
    if _share_extreme(photo.preview) < 0.8 or photo.bit_depth > 8:
        return
    pixels = photo.picture.pixels
    is_flat = (pixels[1:] == pixels[:-1]).mean() > 0.95
    is_labels = is_flat and pixels.min() < pixels.max() <= PUPIL
    if is_labels or (_share_extreme(pixels) > 0.95 and 0.002 < (pixels > 247).mean() < 0.998):
        raise UnusableError("looks like a mask, not a photograph: see --masks and --mask-suffix")


def _share_extreme(pixels: np.ndarray) -> float:
    return float(((pixels < 8) | (pixels > 247)).mean())


def _lined_up(mask: np.ndarray, photo: Photo, name: str) -> np.ndarray:
    """The mask over the upright photograph. Some tools draw on it before its EXIF turn."""
    frame = photo.picture.shape[:2]
    turns = [mask] if photo.orientation == 1 else [mask, upright(mask, photo.orientation)]
    fitting = [turn for turn in turns if turn.shape == frame]
    if not fitting:
        raise UnusableError(
            f"is {mask.shape[1]}x{mask.shape[0]} but {name} is {frame[1]}x{frame[0]}: "
            "save the mask at the image's size"
        )
    if len(fitting) == 2 and _contrast(fitting[1], photo) > 1.2 * _contrast(fitting[0], photo):
        return fitting[1]
    return fitting[0]


def _contrast(mask: np.ndarray, photo: Photo) -> float:
    """How much of the photograph's detail the mask's regions explain. Shading is no evidence."""
    greys = grey(photo.preview).astype(np.float32)
    greys -= cv2.GaussianBlur(greys, (0, 0), max(greys.shape) / 40)
    labels = resize_labels(mask, (greys.shape[1], greys.shape[0])).ravel()
    sums = np.bincount(labels, (greys - greys.mean()).ravel())
    return float((sums**2 / np.maximum(np.bincount(labels), 1)).sum())
