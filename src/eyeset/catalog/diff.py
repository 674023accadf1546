"""What differs between two datasets, from their indexes alone, and which parameters caused it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from eyeset.catalog.distributions import Distribution, as_text, distributions
from eyeset.catalog.records import Output, Record
from eyeset.datasets.schema import is_number
from eyeset.steps.parallel import parallel_map

_PICTURES = {"image_sha256": "image", "mask_sha256": "mask"}
_LEAST_SHIFT = 0.02
_EXAMPLES = 20


class Cause(Record):
    """A changed parameter; or, with no `parameter`, a step that was added or removed."""

    output: str
    parameter: str | None
    before: Any
    after: Any


class Shift(Record):
    distance: float = Field(description="Total variation, or for numbers Kolmogorov-Smirnov's.")
    distribution: Distribution


class Difference(Record):
    added: int
    removed: int
    changed: int
    unchanged: int
    changes: dict[str, int] = Field(description="Changed rows by image, mask and metadata.")
    columns: dict[str, int] = Field(description="Changed rows by column.")
    columns_added: list[str]
    columns_removed: list[str]
    examples: dict[str, list[str]] = Field(description="The first ids of each kind.")
    shifts: list[Shift]
    parameters: list[Cause]
    unexplained: list[str] = Field(description="Outputs whose files or code changed.")


@dataclass(frozen=True)
class Side:
    index: pa.Table
    lineage: Sequence[Output]  # the dataset, and then its ancestors


class Comparison:
    """Rows are matched by id. Positions are the later side's, except those of removed rows."""

    def __init__(self, before: Side, after: Side) -> None:
        self.before, self.after = before, after
        old, new = before.index, after.index
        matches = pc.index_in(new["id"], value_set=old["id"].combine_chunks())
        self.counterparts = matches.fill_null(-1).to_numpy()
        kept = np.flatnonzero(self.counterparts >= 0)
        sources = self.counterparts[kept]
        shared = [name for name in new.column_names if name in old.column_names and name != "id"]

        def changed_in(name: str) -> np.ndarray:
            return kept[_differs(_rows(old[name], sources), _rows(new[name], kept))]

        changed = zip(shared, parallel_map(changed_in, shared, "diff"), strict=True)
        self.columns = {name: rows for name, rows in changed if len(rows)}

        def any_of(names: list[str]) -> np.ndarray:
            hit = np.zeros(len(new), bool)
            for name in names:
                hit[self.columns[name]] = True
            return np.flatnonzero(hit)

        self.rows = {
            "added": np.flatnonzero(self.counterparts < 0),
            "removed": np.flatnonzero(np.bincount(sources, minlength=len(old)) == 0),
            "changed": any_of(list(self.columns)),
            **{kind: self.columns.get(name, kept[:0]) for name, kind in _PICTURES.items()},
            "metadata": any_of([name for name in self.columns if name not in _PICTURES]),
        }

    def side_of(self, kind: str) -> Side:
        return self.before if kind == "removed" else self.after

    @cached_property
    def difference(self) -> Difference:
        old, new = self.before.index, self.after.index
        counts = {kind: len(rows) for kind, rows in self.rows.items()}
        shifts = [Shift(distance=d.distance, distribution=d) for d in distributions(old, new)]
        causes, unexplained = _causes(self.before.lineage, self.after.lineage)
        return Difference(
            added=counts["added"],
            removed=counts["removed"],
            changed=counts["changed"],
            unchanged=len(new) - counts["added"] - counts["changed"],
            changes={kind: counts[kind] for kind in ("image", "mask", "metadata")},
            columns={n: len(rows) for n, rows in self.columns.items() if n not in _PICTURES},
            columns_added=sorted({*new.column_names} - {*old.column_names}),
            columns_removed=sorted({*old.column_names} - {*new.column_names}),
            examples={
                kind: self.side_of(kind).index["id"].take(rows[:_EXAMPLES]).to_pylist()
                for kind, rows in self.rows.items()
            },
            shifts=sorted(
                (shift for shift in shifts if shift.distance >= _LEAST_SHIFT),
                key=lambda shift: -shift.distance,
            ),
            parameters=causes,
            unexplained=unexplained,
        )


def _rows(column: pa.ChunkedArray, positions: np.ndarray) -> pa.ChunkedArray:
    in_place = len(positions) == len(column) and (np.diff(positions) == 1).all()
    return column if in_place else column.take(positions)


def _differs(old: pa.ChunkedArray, new: pa.ChunkedArray) -> np.ndarray:
    """Row by row. Two unknowns are the same, and so are two NaNs."""
    if old.equals(new):
        return np.zeros(len(new), bool)
    if pa.types.is_dictionary(old.type) and pa.types.is_dictionary(new.type):
        codes = pa.chunked_array([*old.chunks, *new.chunks], new.type).combine_chunks().indices
        old, new = pa.chunked_array([codes[: len(old)]]), pa.chunked_array([codes[len(old) :]])
    if not (is_number(old.type) and is_number(new.type)):
        try:
            old, new = as_text(old), as_text(new)
        except pa.ArrowException:
            pairs = zip(old.to_pylist(), new.to_pylist(), strict=True)
            return np.array([was != now for was, now in pairs], bool)
    unknown = pc.and_(old.is_null(nan_is_null=True), new.is_null(nan_is_null=True))
    return ~pc.or_(pc.equal(old, new).fill_null(False), unknown).to_numpy()


def _causes(before: Sequence[Output], after: Sequence[Output]) -> tuple[list[Cause], list[str]]:
    """What the two lineages do not share, paired by name and then by step."""
    old = [output for output in before if all(output.digest != o.digest for o in after)]
    new = [output for output in after if all(output.digest != o.digest for o in before)]
    pairs: list[tuple[Output, Output]] = []
    for by_name in (True, False):
        for now in list(new):
            alike = [o for o in old if o.step == now.step and (o.place == now.place or not by_name)]
            if alike:
                pairs.append((alike[0], now))
                old.remove(alike[0])
                new.remove(now)
    causes = [cause for was, now in pairs for cause in _changed_parameters(was, now)]
    causes += [Cause(output=o.place, parameter=None, before=o.recipe, after=None) for o in old]
    causes += [Cause(output=o.place, parameter=None, before=None, after=o.recipe) for o in new]
    known = {output.digest for output in (*before, *after)}
    unexplained = [
        now.place
        for was, now in pairs
        if (was.recipe, was.withheld) == (now.recipe, now.withheld)
        and (was.parents == now.parents or any(p.digest not in known for p in now.parents))
    ]
    return causes, unexplained


def _changed_parameters(was: Output, now: Output) -> Iterator[Cause]:
    old, new = ({**o.recipe, "rows withheld": o.withheld} for o in (was, now))
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield Cause(output=now.place, parameter=name, before=old.get(name), after=new.get(name))
