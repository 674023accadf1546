"""Rows in groups, by any column."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError, suggest

_MOST_GROUPS = 100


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
        edges = np.histogram_bin_edges(present, bins)
        spans = [f"{low:.3g} to {high:.3g}" for low, high in pairwise(edges)]
        names = {value: spans[np.digitize(value, edges[1:-1])] for value in present}
    if len({*names.values()}) > _MOST_GROUPS:
        raise EyesetError(f"`{column}` has {len(names):,} values; the limit is {_MOST_GROUPS}.")
    labels = np.array([names.get(value, "unknown") for value in values])
    found = {name: np.flatnonzero(labels == name) for name in (*names.values(), "unknown")}
    return {name: members for name, members in found.items() if len(members)}
