"""Reading corrected masks and metadata, and matching them to rows."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from eyeset.curation.sheets import read_records
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import columns
from eyeset.datasets.schema import INDEX, SPLITS
from eyeset.errors import EyesetError, some, suggest
from eyeset.files.file import MASK_SUFFIXES, File, essential
from eyeset.files.listing import loose_file
from eyeset.files.masks.encoding import Encoding, decide
from eyeset.files.masks.palette import Palette

CORRECTABLE = ("subject", "eye", "sensor", "session", "split")
_CHOICES = {"eye": ("L", "R"), "split": SPLITS}


def mask_files(folder: Path, ids: Collection[str]) -> dict[str, File]:
    """The files of a folder, by the id that each is named after."""
    if not folder.is_dir():
        raise EyesetError(f"{folder} is not a folder of masks.")
    paths = sorted(p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("."))
    if others := [path for path in paths if path.suffix.lower() not in MASK_SUFFIXES]:
        raise EyesetError(f"A folder of corrected masks holds only masks, unlike {some(others)}.")
    files = {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}
    if twice := sorted({*paths} - {*files.values()}):
        raise EyesetError(f"Two corrected masks are named after one row: {some(twice)}.")
    if unknown := [path for name, path in files.items() if name not in ids]:
        raise EyesetError(f"A corrected mask is named after its row's id, unlike {some(unknown)}.")
    return {name: loose_file(path) for name, path in files.items()}


def mask_encoding(files: Collection[File], regions: Sequence[str], palette: str | None) -> Encoding:
    """One reading for all the files, decided as ingest would, for a set that labels `regions`."""
    stated = Palette.parse(palette).values
    try:
        return decide(list(files), None, stated)
    except EyesetError as error:
        if len(regions) == 1:  # so a mask of two values can mean only that region
            return decide(list(files), regions[0], stated)
        raise EyesetError(str(error).replace("--masks REGION=DIR or ", "")) from None


def read_mask(file: File, encoding: Encoding) -> np.ndarray:
    with essential(file):
        return encoding.read(file)


def table_changes(path: Path, dataset: Dataset) -> dict[str, dict[str, Any]]:
    """New values by id. An empty cell changes nothing."""
    ids, changes = set(dataset.column("id")), dict[str, dict[str, Any]]()
    for place, row in read_records(path, ("id",)):
        name = row.pop("id")
        if name not in ids:
            raise EyesetError(f"{place}: {dataset.path} has no row `{name}`.")
        for column, cell in row.items():
            if cell:
                value = _value(column, cell, dataset.schema, place)
                if changes.setdefault(name, {}).setdefault(column, value) != value:
                    raise EyesetError(f"{place}: an earlier line gives {name} another `{column}`.")
    return changes


def _value(column: str, cell: str, schema: pa.Schema, place: str) -> Any:
    if column in INDEX.names and column not in CORRECTABLE:
        raise EyesetError(f"{place}: `{column}` cannot be corrected. {suggest('', CORRECTABLE)}")
    if choices := _CHOICES.get(column):
        if chosen := [choice for choice in choices if choice.lower() == cell.lower()]:
            return chosen[0]
        raise EyesetError(f"{place}: `{column}` is `{cell}`, not one of {', '.join(choices)}.")
    if column not in schema.names or pa.types.is_null(kind := schema.field(column).type):
        return cell
    try:
        return pa.scalar(cell).cast(kind).as_py()
    except pa.ArrowException:
        raise EyesetError(f"{place}: `{column}` holds {kind}, and `{cell}` is not one.") from None


def counterparts(corrected: Dataset, dataset: Dataset) -> dict[str, int]:
    """For each id, its row in `corrected`: the one of that id, or else of that very image."""
    ids, by_image = set(dataset.column("id")), dict[str, list[str]]()
    for name, image in columns(dataset.select("id", "image_sha256"), "id", "image_sha256"):
        by_image.setdefault(image, []).append(name)
    found, unknown = dict[str, int](), []
    for row, (name, image) in enumerate(columns(corrected.table, "id", "image_sha256")):
        names = [name] if name in ids else by_image.get(image, [])
        found |= dict.fromkeys(names, row)
        unknown += [] if names else [name]
    if unknown:
        raise EyesetError(f"{corrected.path} has rows that {dataset.path} lacks: {some(unknown)}.")
    return found
