"""What a table's headers mean, and the value of each cell."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, get_args
from unicodedata import normalize

from eyeset.datasets.schema import CIRCLE_COLUMNS, INDEX
from eyeset.eye.regions import REGIONS, in_order
from eyeset.eye.sample import Origin
from eyeset.layouts.spellings import EYES, SPLITS

FILE = "file_name"
FILE_HEADERS = (
    *(FILE, "filename", "file", "image", "image_name", "image_file", "image_path"),
    *("file_path", "filepath", "path", "img", "photo"),
)
VAGUE_HEADERS = ("source", "image_id", "id", "name")  # of a file in some tables only
PERSONAL = ("subject", "eye", "session", "sensor", "split", "population")
GIVEN = (*PERSONAL, "origin", "label_source", "regions", "bit_depth", *CIRCLE_COLUMNS)
EXPORTED = (*GIVEN, "id", "parent", "group", "geometry_source")

_ALIASES = {
    **{f"{who}{tail}": "subject" for who in ("subject", "patient", "participant", "person")
       for tail in ("", "_id", "id", "_no", "_number")},
    **dict.fromkeys(("side", "eye_side", "laterality"), "eye"),
    **dict.fromkeys(("camera", "device"), "sensor"),
    "session_id": "session",
    **{alias: column for column in CIRCLE_COLUMNS for alias in (
        f"{column[-1]}_{column[:3]}", f"{column[-1]}_{column[:-2]}")},
    "pupil_radius": "pupil_r",
    "iris_radius": "iris_r",
}  # fmt: skip
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "–", "—", "?"}  # noqa: RUF001
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,17})")
_DECIMAL = re.compile(r"[-+]?((0|[1-9]\d{0,14})([.,]\d+)?|[.,]\d+)([eE][-+]\d\d?)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Parser = Callable[[str], Any]


def plain(header: str) -> str:
    """`Subject ID` and `subjectId` as `subject_id`."""
    return re.sub(r"[\W_]+", "_", re.sub("(?<=[a-z])(?=[A-Z])", "_", header)).strip("_").lower()


def header_score(cells: list[str]) -> int:
    """How many of a row's cells are the names of known columns."""
    names = {plain(cell) for cell in cells}
    return len(names & {*FILE_HEADERS, *VAGUE_HEADERS, *GIVEN, *_ALIASES})


def column_names(header: list[str]) -> list[str]:
    """An alias stands for its column only where the table lacks the column itself."""
    names = [plain(cell) for cell in header]
    for position, name in enumerate(names):
        if name in _ALIASES and _ALIASES[name] not in names:
            names[position] = _ALIASES[name]
    return names


def stored_name(name: str, exported: bool) -> str:
    """A user's column steps aside for one that eyeset works out itself."""
    taken = name in INDEX.names and name not in (EXPORTED if exported else GIVEN)
    return f"given_{name}" if taken else name


def parser_for(name: str, cells: Iterable[str], stated_type: str | None) -> Parser:
    """Reads one column's cells. Raises ValueError with what a cell should have been."""
    if name in _STANDARD:
        return lambda cell: None if cell.lower() in _NO_VALUE else _STANDARD[name](cell)
    if name in INDEX.names:
        return str
    return _TYPES.get(stated_type or _type_of({normalize("NFKC", c) for c in cells if c}), str)


def guarded(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _type_of(cells: set[str]) -> str:
    """Numbers only where nothing is lost or guessed: `007`, `NA` and `1,234` stay text."""
    if all(map(_INTEGER.fullmatch, cells)):
        return "int"
    commas = [cell for cell in cells if "," in cell]
    in_doubt = commas and all(map(_THOUSANDS_OR_DECIMAL.fullmatch, commas))
    if all(map(_DECIMAL.fullmatch, cells)) and not in_doubt:
        return "float"
    return "bool" if {cell.lower() for cell in cells} <= {"true", "false"} else "str"


def _number(cell: str) -> float:
    text = normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").replace(",", ".")
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError("a number, with no thousands separator")


def _coordinate(cell: str) -> float:
    if re.fullmatch(r"[1-9],\d{3}", cell):  # could be either, in a photograph from a phone
        raise ValueError(f"{cell.replace(',', '')} or {cell.replace(',', '.')}")
    return _number(cell)


def _radius(cell: str) -> float:
    if (radius := _number(cell)) <= 0:
        raise ValueError("a number above 0, or empty")
    return radius


def _one_of(meanings: Mapping[str, Any]) -> Parser:
    def parse(cell: str) -> Any:
        if cell.lower() not in meanings:
            raise ValueError(f"one of {', '.join(map(str, dict.fromkeys(meanings.values())))}")
        return meanings[cell.lower()]

    return parse


def _words(*words: str) -> Parser:
    return _one_of({word: word for word in words})


_TYPES: dict[str, Parser] = {"int": int, "float": _number, "bool": lambda c: c.lower() == "true"}
_STANDARD: dict[str, Parser] = {
    "eye": _one_of(EYES),
    "split": _one_of(SPLITS),
    "origin": _words(*get_args(Origin)),
    "label_source": _words("provided", "exact", "model"),
    "bit_depth": _one_of({str(depth): depth for depth in range(8, 17)}),
    "regions": lambda cell: in_order([_words(*REGIONS)(w) for w in re.findall(r"\w+", cell)]),
    **{name: _radius if name.endswith("r") else _coordinate for name in CIRCLE_COLUMNS},
}
