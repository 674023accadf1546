"""Filtering, sorting and paging the rows of one version."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from eyeset.catalog.catalog import UnknownError
from eyeset.catalog.distributions import Distribution, distributions
from eyeset.catalog.records import Version
from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError, suggest

FACETS = ("split", "origin", "sensor", "eye", "session", "label_source")
_MOST_CHOICES = 24


class Filter(BaseModel):
    """A row must meet every field that is given, by any one of the field's values."""

    where: str = Field("", description="An SQL condition on the index, such as `dilation > 0.6`.")
    subject: str = ""
    split: list[str] = []
    origin: list[str] = []
    sensor: list[str] = []
    eye: list[str] = []
    session: list[str] = []
    label_source: list[str] = []
    finding: list[str] = Field([], description="Rows that this check of the audit found.")
    sort: str = Field("", description="A column. A `-` before it puts the largest first.")
    page: int = Field(1, ge=1, le=10**9)
    limit: int = Field(120, ge=1, le=1000, description="Rows on a page.")

    def of(self, positions: np.ndarray) -> np.ndarray:
        """Those of them that are on this page."""
        return positions[(self.page - 1) * self.limit :][: self.limit]


class Browser:
    def __init__(
        self,
        version: Version,
        dataset: Dataset,
        findings: list[dict[str, str | None]],
        meets: Callable[[str], np.ndarray],
    ) -> None:
        self.version, self.dataset, self.size = version, dataset, dataset.table.nbytes
        self.findings: dict[str | None, list[dict[str, str | None]]] = defaultdict(list)
        for finding in findings:
            self.findings[finding["id"]].append(finding)
        checks = version.audit.checks if version.audit else []
        self.has_all_findings = len(findings) >= sum(check.findings for check in checks)
        self._meets, self._order = lru_cache(32)(meets), lru_cache(4)(self._sorted)

    @cached_property
    def distributions(self) -> list[Distribution]:
        return distributions(self.dataset.table)

    @cached_property
    def preview(self) -> list[int]:
        """A few rows from all over."""
        return sorted(
            {int(at) for at in np.linspace(0, len(self.dataset) - 1, 8)[: len(self.dataset)]}
        )

    def positions(self, chosen: Filter) -> np.ndarray:
        """The rows that pass, in order."""
        passing = self._all(self._tests(chosen))
        if not chosen.sort:
            return np.flatnonzero(passing)
        order = self._order(chosen.sort)
        return order[passing[order]]

    def facets(self, chosen: Filter) -> dict[str, dict[str, int]]:
        """How many rows each choice would give, beside the choices made in other fields."""
        tests, found = self._tests(chosen), {}
        for name, (codes, labels) in self._codes.items():
            if 1 < len(labels) <= _MOST_CHOICES or getattr(chosen, name):
                others = self._all({field: hit for field, hit in tests.items() if field != name})
                counts = np.bincount(codes[others], minlength=len(labels) + 1)
                found[name] = dict(sorted(zip(labels, counts[1:].tolist(), strict=True)))
        others = self._all({field: hit for field, hit in tests.items() if field != "finding"})
        if self._found:
            found["finding"] = {
                check: int(others[rows].sum()) for check, rows in self._found.items()
            }
        return found

    def rows(self, positions: np.ndarray | list[int]) -> list[dict[str, Any]]:
        """Each with its position in the dataset, its cells and its findings."""
        at = np.asarray(positions, np.int64)
        rows = zip(at.tolist(), self.dataset.table.take(at).to_pylist(), strict=True)
        return [
            {"row": row, "cells": _finite(cells), "findings": self.findings.get(cells["id"], [])}
            for row, cells in rows
        ]

    def row_of(self, sample: str) -> int:
        if (row := pc.index(self.dataset.table["id"], sample).as_py()) < 0:
            raise UnknownError(f"{self.version.reference} has no row `{sample}`.")
        return row

    def _tests(self, chosen: Filter) -> dict[str, np.ndarray]:
        tests = {}
        if chosen.where.strip():
            tests["where"] = self._meets(chosen.where)
        if chosen.subject:
            equal = pc.equal(self.dataset.table["subject"], chosen.subject)
            tests["subject"] = equal.fill_null(False).to_numpy()
        for name in (name for name in FACETS if getattr(chosen, name)):
            codes, labels = self._codes[name]
            tests[name] = np.array([False, *(v in getattr(chosen, name) for v in labels)])[codes]
        if chosen.finding:
            tests["finding"] = np.zeros(len(self.dataset), bool)
            for check in {*chosen.finding} & {*self._found}:
                tests["finding"][self._found[check]] = True
        return tests

    def _all(self, tests: dict[str, np.ndarray]) -> np.ndarray:
        return reduce(np.logical_and, tests.values(), np.ones(len(self.dataset), bool))

    @cached_property
    def _codes(self) -> dict[str, tuple[np.ndarray, list[str]]]:
        """Each facet's values as numbers from 1, with 0 for unknown."""
        columns = {n: self.dataset.table[n].combine_chunks().dictionary_encode() for n in FACETS}
        return {
            name: (column.indices.fill_null(-1).to_numpy() + 1, column.dictionary.to_pylist())
            for name, column in columns.items()
        }

    @cached_property
    def _found(self) -> dict[str, np.ndarray]:
        """The rows that each check found."""
        ids = defaultdict(list)
        for name, findings in self.findings.items():
            for finding in findings if name else ():
                ids[str(finding["check"])].append(name)
        return {
            check: np.flatnonzero(pc.is_in(self.dataset.table["id"], pa.array(names)).to_numpy())
            for check, names in sorted(ids.items())
        }

    @cached_property
    def sortable(self) -> list[str]:
        table = self.dataset.table
        return [
            field.name
            for field in table.schema
            if not pa.types.is_nested(field.type) and table[field.name].null_count < len(table)
            if not field.name.endswith("_sha256")
        ]

    def _sorted(self, sort: str) -> np.ndarray:
        if (name := sort.removeprefix("-")) not in self.sortable:
            raise EyesetError(f"Cannot sort by `{name}`. {suggest(name, self.sortable)}")
        order = "descending" if sort.startswith("-") else "ascending"
        column = self.dataset.table[name].combine_chunks()
        return pc.array_sort_indices(column, order=order).to_numpy().astype(np.int64)


def _finite(cells: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN."""
    return {
        name: None if isinstance(cell, float) and not math.isfinite(cell) else cell
        for name, cell in cells.items()
    }
