"""The small tables that a curator keeps by hand: waivers and corrections."""

from collections.abc import Collection
from pathlib import Path

from eyeset.errors import EyesetError
from eyeset.files.cells import read_sheet
from eyeset.files.file import essential
from eyeset.files.listing import loose_file


def read_records(path: Path, required: Collection[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row of a table by its headers, with its place: `waivers.csv, line 3`."""
    with essential(file := loose_file(path)):
        sheet = read_sheet(file, lambda cells: {*required} <= {cell.lower() for cell in cells})
        if sheet is None:
            raise EyesetError(f"{path} must be a table whose header has {', '.join(required)}.")
        header = [name.lower() for name in sheet.header]
        return [
            (f"{path}, line {line}", {n: cell for n, cell in zip(header, cells, strict=True) if n})
            for line, cells in sheet.rows
        ]
