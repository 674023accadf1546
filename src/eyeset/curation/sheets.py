"""The small tables that a curator keeps by hand: waivers and corrections."""

import csv
import io
from collections.abc import Collection
from pathlib import Path

from charset_normalizer import from_bytes

from eyeset.errors import EyesetError


def read_records(path: Path, required: Collection[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row of a CSV file by its headers, with its place: `waivers.csv, line 3`."""
    if not path.is_file():
        raise EyesetError(
            f"{path} {'is a folder, not a table' if path.exists() else 'is missing'}."
        )
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    for delimiter in ",;\t|":
        lines = io.StringIO(str(text.best() or "").strip("\ufeff\x1a"), newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error:
            continue
        for position, (_, cells) in enumerate(rows):
            header = [cell.lower() for cell in cells]
            if {*required} <= {*header}:
                below = (row for row in rows[position:] if any(row[1]) and row[1] != cells)
                return [_record(f"{path}, line {line}", header, row) for line, row in below]
    raise EyesetError(f"{path} must be a CSV file whose header has {', '.join(required)}.")


def _record(place: str, header: list[str], cells: list[str]) -> tuple[str, dict[str, str]]:
    if any(cells[len(header) :]):
        raise EyesetError(f"{place} has more cells than the header. Quote text that has a comma.")
    padded = cells + [""] * len(header)
    return place, {name: cell for name, cell in zip(header, padded, strict=False) if name}
