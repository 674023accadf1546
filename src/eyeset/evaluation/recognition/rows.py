"""The rows of one or two datasets under one numbering, and whose iris each shows."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable
from itertools import accumulate
from typing import Any

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People, eye_names
from eyeset.errors import EyesetError
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.sample import Sample
from eyeset.networks.locating import Located, located, stored_strip
from eyeset.steps.numbering import numbered


class Rows:
    """`person`, `iris` and `capture` are numbers that rows share when they have that in common."""

    def __init__(self, *datasets: Dataset) -> None:
        for dataset in datasets:
            if not any(dataset.holding("match", "eyes", "strips").column("subject")):
                raise EyesetError(
                    f"match needs subject ids, and {dataset.path} has none. "
                    "Ingest it with --pattern or --metadata."
                )
        # This stops where equal ids may or may not be one person.
        People.of(datasets[0].table).shared_with(People.of(datasets[-1].table))
        self.datasets, self._starts = datasets, [0, *accumulate(map(len, datasets))]
        self.ids, subjects = self._stored("id"), self._stored("subject")
        self.parent = self._parents()
        self.named = np.array([subject is not None for subject in subjects])
        self.person = numbered(zip(self._stored("population"), subjects, strict=True))
        eyes = [eye for dataset in datasets for eye in eye_names(dataset.table)]
        self.iris = numbered(zip(self.person, eyes, strict=True))
        self.sided = np.array([eye is not None for eye in eyes])
        self.either_eye = ~self.sided & np.isin(self.person, self.person[self.sided])
        self.capture = numbered(zip(self.iris, self._photographs(), strict=True))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, row: int) -> Sample:
        which = self._dataset_of(row)
        return self.datasets[which][row - self._starts[which]]

    def of(self, which: int, condition: str | None = None) -> np.ndarray:
        """The rows of one of the datasets, or those of them that meet an SQL condition."""
        dataset = self.datasets[which]
        start = self._starts[which % len(self.datasets)]
        if condition is None:
            return start + np.arange(len(dataset))
        from eyeset.datasets.sql import rows_where

        if not len(met := rows_where(dataset.table, condition)):
            raise EyesetError(f"No row of {dataset.path} meets the condition {condition!r}.")
        return start + met

    @property
    def column_names(self) -> set[str]:
        return {name for dataset in self.datasets for name in dataset.table.schema.names}

    def column(self, name: str) -> list[Any]:
        """A row that has no value, as a strip has no dilation, takes its parent's."""
        values = self._stored(name)
        return [
            values[parent] if value is None and parent >= 0 else value
            for value, parent in zip(values, self.parent, strict=True)
        ]

    def located(self, row: int, hough: bool = False) -> Located:
        if not self.named[row]:
            return Located(None, failure="it has no subject")
        if self.datasets[self._dataset_of(row)].content == "strips":
            return stored_strip(self[row])
        return located(self[row], ROWS, COLUMNS, hough)

    def _dataset_of(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def _stored(self, name: str) -> list[Any]:
        return [
            value
            for dataset in self.datasets
            for value in (
                dataset.column(name)
                if name in dataset.table.schema.names
                else [None] * len(dataset)
            )
        ]

    def _parents(self) -> np.ndarray:
        """Each row's nearest ancestor among these rows, in its own dataset first; or -1."""
        places = [
            {self.ids[row]: row for row in self.of(which).tolist()}
            for which in range(len(self.datasets))
        ]
        found = np.full(len(self), -1)
        for row, name in enumerate(self._stored("parent")):
            own = places[self._dataset_of(row)]
            while name and name != self.ids[row] and found[row] < 0:
                found[row] = next((at[name] for at in (own, *places) if name in at), -1)
                name = name.rpartition("~")[0]  # a child's id begins with its parent's
        return found

    def _photographs(self) -> Iterable[Hashable]:
        """What each row was made from. Two datasets may use one id for different photographs."""
        images, parents = self._stored("image_sha256"), self._stored("parent")
        for row in range(len(self)):
            line = [row]
            while (parent := self.parent[line[-1]]) >= 0 and parent not in line:
                line.append(parent)
            root = line[-1]
            yield (
                parents[root].partition("~")[0] if parents[root] else (self.ids[root], images[root])
            )
