"""A model's or an experiment's folder, whatever step wrote it: figures, tables and plots."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import Field

from eyeset.catalog.catalog import Catalog, UnknownError
from eyeset.catalog.records import Output, Record
from eyeset.datasets.manifest import FILE_NAME
from eyeset.errors import suggest

_MOST_ROWS = 5000  # of a table
_SENTENCE = 60  # characters, past which a text is a note and not a figure


class Table(Record):
    columns: list[str]
    rows: list[list[str]]


class Result(Record):
    output: Output
    metrics: dict[str, Any] = Field(description="Nested names are joined with dots.")
    notes: list[str]
    tables: dict[str, Table]
    plots: list[str] = Field(description="The names of its PNG files.")

    @property
    def headlines(self) -> list[str]:
        """Its numbers, with measured ones before counts and overall ones before parts."""
        numbers = [name for name, figure in self.metrics.items() if type(figure) in (int, float)]
        return sorted(numbers, key=lambda name: (type(self.metrics[name]) is int, name.count(".")))


def results_in(catalog: Catalog) -> list[Output]:
    return [output for output in catalog.built if output.kind not in ("dataset", "export")]


def result(catalog: Catalog, place: str) -> Result:
    outputs = {output.place: output for output in results_in(catalog)}
    if place not in outputs:
        raise UnknownError(f"There is no result `{place}`. {suggest(place, outputs)}")
    files = {name.removeprefix(f"{place}/"): name for name in catalog.tracked(place)}
    figures = json.loads(catalog.read(files[FILE_NAME]))["details"]
    with suppress(KeyError, ValueError):
        figures = json.loads(catalog.read(files["metrics.json"]), parse_constant=str)
    flat = dict(_flattened(figures))
    notes = {k: v for k, v in flat.items() if isinstance(v, str) and len(v) > _SENTENCE}
    return Result(
        output=outputs[place],
        metrics={name: figure for name, figure in flat.items() if name not in notes},
        notes=list(dict.fromkeys(notes.values())),
        tables={n: _table(catalog.read(path)) for n, path in files.items() if n.endswith(".csv")},
        plots=[name for name in files if name.endswith(".png")],
    )


def plot(catalog: Catalog, place: str, name: str) -> bytes:
    if name not in result(catalog, place).plots:
        raise UnknownError(f"{place} has no plot `{name}`.")
    return catalog.read(f"{place}/{name}")


def _flattened(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(tree, list) and any(isinstance(item, dict) for item in tree):
        tree = dict(enumerate(tree, 1))
    if isinstance(tree, dict):
        for name, branch in tree.items():
            yield from _flattened(branch, f"{prefix}{name}.")
    elif tree not in (None, [], ""):
        yield prefix.removesuffix("."), tree


def _table(text: bytes) -> Table:
    columns, *rows = [*csv.reader(io.StringIO(text.decode(errors="replace"), newline=""))] or [[]]
    whole = [row for row in rows if len(row) == len(columns)]
    return Table(columns=columns, rows=whole[:_MOST_ROWS])
