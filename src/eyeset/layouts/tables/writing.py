"""An index as a CSV file that is safe to open in a spreadsheet."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.schema import CIRCLE_COLUMNS, INDEX
from eyeset.layouts.tables.columns import EXPORTED, FILE, guarded

METADATA = "metadata.csv"


def metadata_of(dataset: Dataset, files: Sequence[str]) -> pa.Table:
    """What the image and mask files do not say themselves."""
    names = [n for n in dataset.schema.names if n in EXPORTED or n not in (*INDEX.names, FILE)]
    table = dataset.select(*names).add_column(0, FILE, pa.array(files, pa.string()))
    # Circles that were fitted to a mask would go stale once someone edits it.
    fitted = pc.fill_null(pc.equal(table["geometry_source"], "mask"), False)
    for name in CIRCLE_COLUMNS:
        table = table.set_column(names.index(name) + 1, name, pc.if_else(fitted, None, table[name]))
    return table


def column_types(schema: pa.Schema) -> dict[str, str]:
    """The types of the columns that users and steps added, which a CSV file cannot hold."""
    tests = {"bool": pa.types.is_boolean, "int": pa.types.is_integer, "float": pa.types.is_floating}
    return {
        column.name: next((name for name, test in tests.items() if test(column.type)), "str")
        for column in schema
        if column.name not in INDEX.names
    }


def write_csv(path: Path, table: pa.Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(guarded, table.column_names))
        for batch in table.to_batches(1024):
            writer.writerows([*map(_cell, row.values())] for row in batch.to_pylist())


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " ".join(map(str, value))
    if isinstance(value, str):
        return guarded(value)
    return None if value != value else value  # NaN
