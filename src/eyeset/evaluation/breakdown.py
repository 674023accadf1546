"""Rows in groups, by any column."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError, suggest

_MOST_GROUPS = 100


def binned(values: Sequence[float], bins: int) -> tuple[list[tuple[float, float]], np.ndarray]:
    """Equal-width bins that span some numbers, and the bin that each is in."""
    edges = np.histogram_bin_edges(values, bins)
    return list(pairwise(edges.tolist())), np.digitize(values, edges[1:-1])


def groups_by(rows: Dataset, column: str, bins: int) -> dict[str, np.ndarray]:
    """The positions of the rows with each value. Many numbers fall into equal-width bins."""
    if column not in rows.table.column_names:
        known = suggest(column, rows.table.column_names)
        raise EyesetError(f"{rows.path} has no column `{column}`. {known}")
    kind, values = rows.table[column].type, rows.column(column)
    if pa.types.is_nested(kind):
        values = [", ".join(map(str, value or ())) for value in values]
    numeric = pa.types.is_floating(kind) or pa.types.is_integer(kind)
    present = sorted({value for value in values if value is not None and value == value})
    names = {value: str(value) for value in present}
    if numeric and len(present) > 2 * bins:
        spans, places = binned(present, bins)
        names = {
            v: "{:.3g} to {:.3g}".format(*spans[at]) for v, at in zip(present, places, strict=True)
        }
    if len({*names.values()}) > _MOST_GROUPS:
        raise EyesetError(f"`{column}` has {len(names):,} values; the limit is {_MOST_GROUPS}.")
    labels = np.array([names.get(value, "unknown") for value in values])
    found = {name: np.flatnonzero(labels == name) for name in (*names.values(), "unknown")}
    return {name: members for name, members in found.items() if len(members)}
