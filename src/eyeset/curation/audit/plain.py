"""The plainest expectations, judged without the seconds that Great Expectations takes to import.

The default suite has no others. A test holds each to the library's own answer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BOUNDS = {"min_value", "max_value"}
_STATISTICS: dict[str, Any] = {
    "expect_column_max_to_be_between": np.max,
    "expect_column_median_to_be_between": np.median,
}


class Result(NamedTuple):
    success: bool
    rows: list[int]  # the positions that failed, where it judges row by row
    observed: Any = None
    crash: str | None = None


def judged(kind: str, kwargs: dict[str, Any], table: pa.Table) -> Result | None:
    """None for anything that the library should judge, or refuse."""
    terms = dict(kwargs)
    if (name := terms.pop("column", None)) not in table.column_names:
        return None
    column = table[name]
    if column.type == pa.float64() and _are_bounds(terms):
        values = np.array(column.to_pylist(), float)
        low, high = terms.get("min_value", -math.inf), terms.get("max_value", math.inf)
        if kind == "expect_column_values_to_be_between":
            return _failing((values < low) | (values > high))
        if kind in _STATISTICS:
            known = values[~np.isnan(values)]
            observed = float(_STATISTICS[kind](known)) if len(known) else math.nan
            return Result(low <= observed <= high, [], observed)
    if kind == "expect_column_values_to_not_be_null" and not terms:
        return _failing(np.array(pc.is_null(column, nan_is_null=True).to_pylist()))
    if column.type == pa.string():
        if kind == "expect_column_values_to_be_unique" and not terms:
            if pc.count_distinct(column).as_py() == len(column) - column.null_count:
                return Result(True, [])
        elif kind == "expect_column_values_to_be_in_set" and _are_texts(terms):
            allowed = {None, *terms["value_set"]}
            return _failing(np.array([value not in allowed for value in column.to_pylist()]))
    return None


def _are_bounds(terms: dict[str, Any]) -> bool:
    numbers = all(type(bound) in (int, float) and abs(bound) < 2**53 for bound in terms.values())
    if not (terms and terms.keys() <= _BOUNDS and numbers):
        return False
    return len(terms) == 1 or terms["min_value"] <= terms["max_value"]


def _are_texts(terms: dict[str, Any]) -> bool:
    values = terms.get("value_set")
    return len(terms) == 1 and isinstance(values, list) and {*map(type, values)} == {str}


def _failing(rows: np.ndarray) -> Result:
    return Result(not rows.any(), np.flatnonzero(rows).tolist())
