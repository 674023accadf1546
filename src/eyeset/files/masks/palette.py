"""Which value, colour or class name stands for which region."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from PIL import ImageColor

from eyeset.errors import EyesetError, suggest
from eyeset.eye.regions import COLOURS, LABELS, NONE
from eyeset.files.masks.raster import Value, level, spell

Values = Mapping[Value, int]

BY_NUMBER: Values = {level(label): label for label in range(len(COLOURS))}
BY_COLOUR: Values = {(r, g, b): label for label, (r, g, b) in enumerate(COLOURS.tolist())}
STANDARD: Values = {**BY_NUMBER, **BY_COLOUR}

_MEANINGS = {**LABELS, "none": NONE, "background": NONE}
_NAMES = {NONE: "none"} | {label: region for region, label in LABELS.items()}
_TRIPLE = re.compile(r"(?:rgb *\(|\(|\b) *(\d{1,3}) *, *(\d{1,3}) *, *(\d{1,3})\b *\)?", re.I)
_FILLER_WORDS = {"left", "right", "l", "r", "eye", "mask", "masks", "region", "area", "visible"}


@dataclass(frozen=True)
class Palette:
    """What the user said that values and class names mean."""

    values: Values = field(default_factory=dict)
    names: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str | None) -> "Palette":
        """From `1=iris,2=pupil`, `#ffff00=sclera`, `255,0,0=iris` or `Pupille=pupil`."""
        values: dict[Value, int] = {}
        names: dict[str, int] = {}
        hexed = _TRIPLE.sub(_in_hex, text or "")
        for item in filter(str.strip, re.split("[,;]", hexed)):
            sides = [side.strip().casefold() for side in re.split("[=:]", item)]
            if len(sides) != 2 or not all(sides):
                raise EyesetError(f"Write --palette as VALUE=REGION,..., not `{item.strip()}`.")
            key, meaning = (
                sides if sides[1] in _MEANINGS or sides[0] not in _MEANINGS else sides[::-1]
            )
            if meaning not in _MEANINGS:
                raise EyesetError(f"`{meaning}` is not a region. {suggest(meaning, _MEANINGS)}")
            label, value = _MEANINGS[meaning], _value(key)
            earlier = (
                names.setdefault(key, label),
                values.setdefault(value, label) if value else label,
            )
            if earlier != (label, label):
                raise EyesetError(f"--palette gives {key} two meanings.")
        return cls(values, names)

    def labels_of(self, classes: Iterable[str], where: str) -> dict[str, int]:
        """The label of each class that has one, by name. Others are left out."""
        labels = {}
        for name in (every := sorted({*classes})):
            label = self.names.get(name.strip().casefold(), region_named(name))
            if label is not None:
                labels[name] = label
            elif near := get_close_matches(name.casefold(), LABELS, n=1, cutoff=0.75):
                raise EyesetError(
                    f"{where} has a class `{name}`. Say what it is with "
                    f"--palette '{name}={near[0]}' or --palette '{name}=none'."
                )
        if every and not any(labels.values()):
            raise EyesetError(
                f"No class in {where} is named sclera, iris or pupil: found {', '.join(every)}. "
                f"Say which is which, such as --palette '{every[-1]}=iris'."
            )
        return labels


def region_named(name: str) -> int | None:
    """The label that a name such as `Iris`, `left_pupil` or `sclera 2` stands for."""
    words = {*re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())}
    rest = words - _FILLER_WORDS
    return _MEANINGS.get(rest.pop()) if len(rest) == 1 else None


def as_option(values: Mapping[Value, int | None]) -> str:
    """The option that gives this reading, with REGION wherever the user has to choose."""
    items = [f"{spell(v)}={'REGION' if n is None else _NAMES[n]}" for v, n in values.items()]
    return f"--palette '{','.join(items)}'"


def _in_hex(triple: re.Match[str]) -> str:
    parts = [int(part) for part in triple.groups()]
    if max(parts) > 255:
        raise EyesetError(f"--palette has {triple[0].strip()}, but colours run from 0 to 255.")
    return f"#{bytes(parts).hex()}"


def _value(key: str) -> Value | None:
    if re.fullmatch(r"-?\d{1,20}", key):
        return level(int(key))
    try:
        red, green, blue = ImageColor.getrgb("lime" if key == "green" else key)[:3]
    except ValueError:
        if key.startswith("#"):
            raise EyesetError(f"`{key}` is not a colour. Write it like #ff0000.") from None
        return None
    return red, green, blue
