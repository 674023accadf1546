"""How the values of an index's columns are spread, in one version or in two side by side."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from eyeset.catalog.records import Record
from eyeset.datasets.schema import is_number

_BINS, _FEW, _SHOWN, _MANY = 24, 6, 12, 200
_FIRST = ("split", "origin", "sensor", "eye", "session", "label_source", "dilation", "iris_r")
_NAMES = ("id", "source", "parent", "group", "subject", "image_sha256", "mask_sha256")
UNKNOWN, OTHERS = "unknown", "others"


class Distribution(Record):
    column: str
    kind: Literal["categories", "histogram"]
    labels: list[str] = Field([], description="Of categories.")
    edges: list[float] = Field([], description="Of a histogram: one more than its counts.")
    counts: list[list[int]] = Field(description="A list for each version.")
    means: list[float | None] = Field([], description="Of a histogram.")

    @property
    def distance(self) -> float:
        """From the first version to the last, 0 to 1.

        Of categories it is total variation; of a histogram, Kolmogorov-Smirnov's on its bins.
        """
        first, last = (np.divide(c, max(sum(c), 1)) for c in (self.counts[0], self.counts[-1]))
        if self.kind == "histogram" or first.any() != last.any():
            return float(np.abs(np.cumsum(first - last)).max())
        return float(np.abs(first - last).sum() / 2)


def distributions(*indexes: pa.Table) -> list[Distribution]:
    """Of every column that all of them have, except those that only name rows."""
    names = [
        name for name in dict.fromkeys((*_FIRST, *indexes[0].column_names)) if name not in _NAMES
    ]
    shared = [name for name in names if all(name in index.column_names for index in indexes)]
    found = (_distribution(name, [index[name] for index in indexes]) for name in shared)
    return [distribution for distribution in found if distribution]


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(column.type):
        return pc.binary_join(column.cast(pa.list_(pa.string())), ", ")
    return column.cast(pa.string())


def _distribution(name: str, columns: Sequence[pa.ChunkedArray]) -> Distribution | None:
    if all(column.null_count == len(column) for column in columns):
        return None
    if all(is_number(column.type) for column in columns):
        values = [column.drop_null().to_numpy() for column in columns]
        values = [numbers[np.isfinite(numbers)] for numbers in values]
        # A few rows are enough to show that a column has many values.
        if any(len(np.unique(part[:: len(part) // 5000 + 1])) > _FEW for part in values):
            return _histogram(name, values)
    try:
        return _categories(name, columns)
    except pa.ArrowNotImplementedError:  # such as a column of structs
        return None


def _histogram(name: str, values: list[np.ndarray]) -> Distribution:
    low = min(float(numbers.min()) for numbers in values if len(numbers))
    high = max(float(numbers.max()) for numbers in values if len(numbers))
    return Distribution(
        column=name,
        kind="histogram",
        edges=np.linspace(low, high, _BINS + 1).tolist(),
        counts=[np.histogram(numbers, _BINS, (low, high))[0].tolist() for numbers in values],
        means=[float(numbers.mean()) if len(numbers) else None for numbers in values],
    )


def _categories(name: str, columns: Sequence[pa.ChunkedArray]) -> Distribution | None:
    tallies = []
    for column in columns:
        counted = pc.value_counts(as_text(column) if pa.types.is_list(column.type) else column)
        if len(counted) > _MANY:
            return None
        labels = counted.field("values").cast(pa.string()).fill_null(UNKNOWN).to_pylist()
        tallies.append(dict(zip(labels, counted.field("counts").to_pylist(), strict=True)))
    every = {label for tally in tallies for label in tally}
    commonest = sorted(every, key=lambda label: (-sum(t.get(label, 0) for t in tallies), label))
    shown, rest = commonest[:_SHOWN], commonest[_SHOWN:]
    counts = [
        [*(t.get(label, 0) for label in shown), *[sum(t.get(r, 0) for r in rest)] * bool(rest)]
        for t in tallies
    ]
    return Distribution(
        column=name, kind="categories", labels=shown + [OTHERS] * bool(rest), counts=counts
    )
