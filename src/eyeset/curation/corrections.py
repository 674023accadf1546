"""Reading corrected masks and metadata, and matching them to rows."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from eyeset.curation.sheets import read_records
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import columns
from eyeset.datasets.schema import INDEX, SPLITS
from eyeset.errors import EyesetError, some, suggest
from eyeset.files.file import MASK_SUFFIXES, essential
from eyeset.files.listing import loose_file
from eyeset.files.masks.labelling import UnknownValuesError, to_labels
from eyeset.files.masks.palette import STANDARD
from eyeset.files.masks.raster import read_raster

CORRECTABLE = ("subject", "eye", "sensor", "session", "split")
_CHOICES = {"eye": ("L", "R"), "split": SPLITS}
_OTHERWISE = "Ingest such masks with their images, and give that dataset as --corrections."


def mask_files(folder: Path, ids: Collection[str]) -> dict[str, Path]:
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
    return files


def read_mask(path: Path) -> np.ndarray:
    """A mask of the values 0 to 3, or of red, green and blue, however it was saved."""
    with essential(file := loose_file(path)):
        for by_index in (False, True):
            with suppress(UnknownValuesError):
                return to_labels(read_raster(file.read(), by_index), STANDARD)
    raise EyesetError(f"{path} has neither the values 0 to 3 nor red, green and blue. {_OTHERWISE}")


def table_changes(path: Path, dataset: Dataset) -> dict[str, dict[str, Any]]:
    """New values by id. An empty cell changes nothing."""
    ids, changes = set(dataset.column("id")), dict[str, dict[str, Any]]()
    for place, row in read_records(path, ("id",)):
        name = row.pop("id")
        if name not in ids:
            raise EyesetError(f"{place}: {dataset.path} has no row `{name}`.")
        for column, cell in row.items():
            if cell:
                value = _value(column, cell, dataset.table, place)
                if changes.setdefault(name, {}).setdefault(column, value) != value:
                    raise EyesetError(f"{place}: an earlier line gives {name} another `{column}`.")
    return changes


def _value(column: str, cell: str, index: pa.Table, place: str) -> Any:
    if column in INDEX.names and column not in CORRECTABLE:
        raise EyesetError(f"{place}: `{column}` cannot be corrected. {suggest('', CORRECTABLE)}")
    if choices := _CHOICES.get(column):
        if chosen := [choice for choice in choices if choice.lower() == cell.lower()]:
            return chosen[0]
        raise EyesetError(f"{place}: `{column}` is `{cell}`, not one of {', '.join(choices)}.")
    if column not in index.column_names or pa.types.is_null(kind := index[column].type):
        return cell
    try:
        return pa.scalar(cell).cast(kind).as_py()
    except pa.ArrowException:
        raise EyesetError(f"{place}: `{column}` holds {kind}, and `{cell}` is not one.") from None


def counterparts(corrected: Dataset, dataset: Dataset) -> dict[str, int]:
    """For each id, its row in `corrected`: the one of that id, or else of that very image."""
    ids, by_image = set(dataset.column("id")), dict[str, list[str]]()
    for name, image in columns(dataset.table, "id", "image_sha256"):
        by_image.setdefault(image, []).append(name)
    found, unknown = dict[str, int](), []
    for row, (name, image) in enumerate(columns(corrected.table, "id", "image_sha256")):
        names = [name] if name in ids else by_image.get(image, [])
        found |= dict.fromkeys(names, row)
        unknown += [] if names else [name]
    if unknown:
        raise EyesetError(f"{corrected.path} has rows that {dataset.path} lacks: {some(unknown)}.")
    return found
