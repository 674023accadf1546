"""How a set of mask files is to be read, decided once for all of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn, TypeVar

import numpy as np

from eyeset.errors import EyesetError, some
from eyeset.eye.regions import IRIS, LABELS, NONE, SCLERA
from eyeset.files.file import File
from eyeset.files.limits import UnusableError
from eyeset.files.masks.labelling import UnknownValuesError, meaning, to_labels
from eyeset.files.masks.nesting import better_reading, fills_the_border
from eyeset.files.masks.palette import STANDARD, Values, as_option
from eyeset.files.masks.raster import (
    BLACK,
    NOISE,
    Raster,
    Value,
    distance,
    flat_values,
    level,
    read_raster,
    spell,
)

T = TypeVar("T")

_SURVEYED, _SEARCHED = 24, 1000
_SURVEY_WIDTH = 400


@dataclass(frozen=True)
class Encoding:
    palette: Values
    region: str | None = None  # of a set whose every file draws that one region
    by_index: bool = False

    def read(self, file: File) -> np.ndarray:
        raster = read_raster(file.read(), self.by_index)
        try:
            return self.labels(raster)
        except UnknownValuesError:
            _ask(f"{file.name} holds", flat_values(raster), self.palette)

    def labels(self, raster: Raster) -> np.ndarray:
        labels = to_labels(raster, self.palette)
        return np.minimum(labels, 1) * np.uint8(LABELS[self.region]) if self.region else labels


def evenly(items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count` items, spread over all of them."""
    count = min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]


def decide(files: Sequence[File], region: str | None, stated: Values) -> Encoding:
    """The reading that fits these masks. A stated palette is believed; a guess is checked."""
    surveyed = evenly(files, _SURVEYED)
    if stated:
        # A palette that only leaves values out keeps the standard reading of the rest.
        palette = {**({BLACK: NONE} if any(stated.values()) else STANDARD), **stated}
        encodings = [Encoding(palette, region, by_index) for by_index in (False, True)]
        return next((e for e in encodings if _read_all(surveyed, e) is not None), encodings[0])
    found = _values(surveyed)
    if region:
        return _one_region(surveyed, region, found)
    if len({*found} - {BLACK}) < 2 and {*found} <= {*STANDARD} and len(files) > len(surveyed):
        # One mask may lack a class, and so may all that were looked at.
        others = evenly(files, _SEARCHED)
        richer = next((file for file in others if {*_values([file])} - {BLACK, *found}), None)
        if richer:
            found = _values(surveyed := [*surveyed, richer])
    return _label_maps(surveyed, found)


def _label_maps(files: Sequence[File], found: list[Value]) -> Encoding:
    drawn = [value for value in found if value != BLACK]
    if len(drawn) == 1 and STANDARD.get(meaning(drawn[0], STANDARD) or drawn[0], SCLERA) == SCLERA:
        raise EyesetError(
            f"The masks hold only 0 and {spell(drawn[0])}, and nothing says which region that is. "
            f"Name it with --masks REGION=DIR or {as_option({drawn[0]: None})} "
            "(REGION is sclera, iris or pupil)."
        )
    objection = None
    for encoding in (Encoding(STANDARD), Encoding(STANDARD, by_index=True)):
        if (masks := _read_all(files, encoding)) is None:
            continue
        if not (better := better_reading(masks)) and not _mostly_inverted(masks):
            return encoding
        objection = objection or (encoding, better)
    if objection is None:
        _ask("The masks hold", found, STANDARD)
    encoding, better = objection
    given = {v: meaning(v, STANDARD) for v in _values(files, encoding.by_index) if v != BLACK}
    hint = {v: (better or {}).get(STANDARD[known or BLACK]) for v, known in sorted(given.items())}
    raise EyesetError(
        f"The masks hold {some(map(spell, hint))}. Read as sclera, iris and pupil (1, 2, 3 or red, "
        "green, blue), the regions do not nest as an eye's do. Say what each value is, "
        f"such as {as_option(hint)}."
    )


def _one_region(files: Sequence[File], region: str, found: list[Value]) -> Encoding:
    # 1 and 255 both mean "on": a set that grew over the years often has files of each.
    usual = [level(1), level(255)]
    own = [
        v
        for v in found
        if v != BLACK and not meaning(v, dict.fromkeys([BLACK, *usual], 1), max(v) < NOISE)
    ]
    palette = {BLACK: NONE} | dict.fromkeys(usual + own[:1], IRIS)
    encoding = Encoding(palette, region)
    masks = _read_all(files, encoding)
    if masks is None or (own and len(found) > 2):
        _ask(f"The {region} masks should hold two values, but hold", found, {BLACK: NONE})
    if _mostly_inverted(masks):
        flipped = {BLACK: LABELS[region]} | {value: NONE for value in found if value != BLACK}
        raise EyesetError(
            f"The {region} masks are set all round the border, so they seem to be inverted. "
            f"If 0 is the {region}, add {as_option(flipped)}; if not, "
            f"{as_option({value: LABELS[region] for value in found if value != BLACK})}."
        )
    return encoding


def _mostly_inverted(masks: list[np.ndarray]) -> bool:
    return sum(map(fills_the_border, masks)) > len(masks) / 2


def _rasters(files: Iterable[File], by_index: bool) -> Iterator[Raster]:
    for file in files:
        with suppress(UnusableError):  # it is rejected when its turn comes
            yield read_raster(file.read(), by_index)


def _values(files: Iterable[File], by_index: bool = False) -> list[Value]:
    """The values that these masks use, the most widely used first."""
    uses = Counter[Value]()
    for raster in _rasters(files, by_index):
        slack = NOISE if raster.lossy else 0
        with suppress(UnusableError):
            for value in flat_values(raster):
                alike = (seen for seen in (BLACK, *uses) if distance(seen, value) <= slack)
                uses[next(alike, value)] += 1
    return [value for value, _ in uses.most_common()]


def _read_all(files: Iterable[File], encoding: Encoding) -> list[np.ndarray] | None:
    """Small label maps, or None if the encoding leaves some value unexplained."""
    masks = []
    for raster in _rasters(files, encoding.by_index):
        step = max(raster.shape[1] // _SURVEY_WIDTH, 1)
        try:
            masks.append(replace(encoding, region=None).labels(raster)[::step, ::step].copy())
        except UnknownValuesError:
            return None
        except UnusableError:
            continue
    return masks


def _ask(subject: str, found: list[Value], palette: Values) -> NoReturn:
    values = sorted(found[:12])
    known = {value: meaning(value, palette, max(value) < NOISE) for value in values}
    hint = {value: palette[same] if same else None for value, same in known.items()}
    raise EyesetError(
        f"{subject} {some(map(spell, values), 12)}, and not all have a known meaning. "
        f"Say what each is with {as_option(hint)} (REGION is sclera, iris, pupil or none)."
    )
