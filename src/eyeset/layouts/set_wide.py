"""What one file cannot say of itself, and the whole source can."""

from functools import cache

import pyarrow as pa

from eyeset.datasets.people import columns
from eyeset.datasets.schema import with_column
from eyeset.eye.regions import known_among
from eyeset.layouts.plan import Plan


def with_regions(index: pa.Table, labelled: set[str], open_ended: list[bool]) -> pa.Table:
    """A label map speaks for every region that its set labels, drawn in it or not."""
    widened = cache(lambda drawn: known_among(drawn, labelled))
    regions = [
        widened(tuple(drawn)) if widens else drawn
        for [drawn], widens in zip(columns(index, "regions"), open_ended, strict=True)
    ]
    return with_column(index, "regions", regions)


def with_depth(index: pa.Table, plan: Plan) -> pa.Table:
    """One dark frame of a 12-bit camera is still 12-bit."""
    if "bit_depth" in plan.declared:
        return index
    depths = index["bit_depth"].to_pylist()
    deepest = max(depths)
    return with_column(index, "bit_depth", [8 if depth == 8 else deepest for depth in depths])
