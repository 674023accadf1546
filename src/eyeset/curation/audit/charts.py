"""The numbers behind the report's distributions and its table of balance."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from eyeset.curation.audit.findings import Check
from eyeset.curation.audit.measure import PREFIX
from eyeset.datasets.people import persons
from eyeset.datasets.schema import SPLITS, is_number
from eyeset.eye.regions import REGIONS

_BINS, _MOST_CHARTS, _MOST_VALUES = 32, 60, 12


class Histogram(NamedTuple):
    column: str
    low: float
    high: float
    median: float
    bars: list[list[float]]  # for each bin, the height of each of SPLITS and of no split, of 1
    limits: list[float]  # the suite's bounds, from 0 at `low` to 1 at `high`


def histograms(checks: Sequence[Check], index: pa.Table, measures: pa.Table) -> list[Histogram]:
    """One for each numeric column that a rule bounds, if it varies."""
    splits = np.array([s if s in SPLITS else "" for s in index["split"].to_pylist()])
    charts = []
    for column, bounds in {c.column: c.bounds for c in checks if c.column and c.bounds}.items():
        table = measures if column in measures.column_names else index
        if column not in table.column_names or not is_number(table[column].type):
            continue
        values = _numbers(table[column])
        known = values[np.isfinite(values)]
        if len(np.unique(known)) < 4:
            continue
        span = float(known.min()), float(known.max())
        counts = np.array(
            [np.histogram(values[splits == s], _BINS, span)[0] for s in (*SPLITS, "")]
        )
        bars = (counts / counts.sum(axis=0).max()).T.round(3).tolist()
        limits = [(b - span[0]) / (span[1] - span[0]) for b in bounds if span[0] <= b <= span[1]]
        charts.append(Histogram(column, *span, float(np.median(known)), bars, limits))
    return sorted(charts)[:_MOST_CHARTS]


def balance(index: pa.Table, measures: pa.Table) -> list[list[str]]:
    """A table with a column for each split. Its first row is the header."""
    splits = np.array([split or "no split" for split in index["split"].to_pylist()])
    names = [name for name in (*SPLITS, "no split") if name in splits]
    parts = [index.filter(splits == name) for name in names]
    people = "subjects" if index["subject"].null_count < len(index) else "look-alike groups"
    rows = [
        ["", *names],
        ["rows", *(f"{len(part):,}" for part in parts)],
        [people, *(f"{len(set(persons(part)) - {None}):,}" for part in parts)],
    ]
    for column in ("sensor", "eye", "origin"):
        tallies = [Counter(part[column].to_pylist()) for part in parts]
        for value, _ in Counter(index[column].drop_null().to_pylist()).most_common(_MOST_VALUES):
            shares = (f"{tally[value] / tally.total():.0%}" for tally in tallies)
            rows.append([f"{column} {value}", *shares])
    spreads = {"dilation": index["dilation"]} | {
        f"{region}, % of the frame": measures[column]
        for region in REGIONS
        if (column := f"{PREFIX}{region}_share") in measures.column_names
    }
    for label, values in spreads.items():
        if values.null_count < len(values):
            rows.append([label, *(_spread(_numbers(values)[splits == name]) for name in names)])
    return rows


def _spread(values: np.ndarray) -> str:
    known = values[np.isfinite(values)]
    return f"{known.mean():.2f} ± {known.std():.2f}" if len(known) else "unknown"


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    return column.to_numpy().astype(float)
