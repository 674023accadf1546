"""A CSV, TSV or xlsx file as rows of text. No cell is interpreted here."""

import csv
import io
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, time
from itertools import chain, islice
from typing import NamedTuple

from eyeset.files import limits
from eyeset.files.file import File
from eyeset.files.limits import UnusableError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")

_DELIMITERS = ",;\t|"
_END = "\uffff"  # never in text
_TITLE_ROWS = 30
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')

Row = tuple[int, list[str]]  # its line, as an editor or a spreadsheet counts them


class Sheet(NamedTuple):
    header: list[str]
    rows: Iterator[Row]  # below the header, without the empty ones


def read_sheet(file: File, is_header: Callable[[list[str]], int]) -> Sheet | None:
    """The table under the row that `is_header` scores highest, whatever titles lie above it."""
    is_workbook = file.read(limits.TABLE_BYTES, first=4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    best, sheet = (0, 0), None
    for rows in _worksheets(file) if is_workbook else _readings(file.text(limits.TABLE_BYTES)):
        top = list(islice(rows, _TITLE_ROWS))
        for position, (_, cells) in enumerate(top):
            if (known := is_header(cells)) and (score := (known, sum(map(bool, cells)))) > best:
                best, sheet = score, Sheet(cells, _below(top[position + 1 :], rows, cells))
    return sheet


def _below(top: list[Row], rest: Iterator[Row], header: list[str]) -> Iterator[Row]:
    for rows in (top, rest):
        for line, cells in rows:
            if not cells:
                raise UnusableError(f"opens a quote on line {line} that is never closed")
            if any(cells[len(header) :]):
                raise UnusableError(
                    f"has more cells on line {line} than its header has. "
                    "Put quotes round any value that holds the separator"
                )
            if cells != header:  # a header is repeated where two tables were joined
                yield line, cells[: len(header)] + [""] * (len(header) - len(cells))


def _readings(text: str) -> Iterator[Iterator[Row]]:
    """The text's rows under each separator. Only the right one shows a header."""
    text = text.removeprefix("\ufeff").rstrip("\x1a")
    return (_split(text, delimiter) for delimiter in _DELIMITERS)


def _split(text: str, delimiter: str) -> Iterator[Row]:
    """An open quote swallows the end mark, or overflows a cell: its row is then given empty."""
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text))
    reader, line = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True), 1
    with suppress(csv.Error):
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            if any(stripped := [sys.intern(cell.strip()) for cell in cells]):  # most cells repeat
                yield line, stripped
            line = reader.line_num + 1
    yield line, []


def _worksheets(file: File) -> Iterator[Iterator[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = file.read(limits.TABLE_BYTES)
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(zipfile.ZipFile(io.BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            worksheet = workbook.get_sheet_by_name(name, load_merged_cells=data.startswith(b"PK"))
            rows = worksheet.to_python(skip_empty_area=False)
            # One subject's cell is often merged down over all of that subject's rows.
            for (top, column), (bottom, _) in worksheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[column : column + 1] = rows[top][column : column + 1]
            texts = ([_text(cell) for cell in cells] for cells in rows)
            yield ((line, cells) for line, cells in enumerate(texts, 1) if any(cells))
    except (CalamineError, zipfile.BadZipFile):
        raise UnusableError("is a damaged workbook, or needs a password") from None


def _check_unpacked_size(workbook: zipfile.ZipFile) -> None:
    limits.check_bytes(sum(part.file_size for part in workbook.infolist()), limits.FILE_BYTES)
    for part in workbook.infolist():
        with workbook.open(part) as stream:
            if last := _LAST_CELL.search(stream.read(4096)):
                columns = sum((c - 64) * 26**n for n, c in enumerate(reversed(last[1])))
                if columns * int(last[2]) > limits.TABLE_CELLS:
                    raise UnusableError(f"is over the limit of {limits.TABLE_CELLS:,} cells")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell).strip()
