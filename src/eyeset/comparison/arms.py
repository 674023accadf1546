"""What each arm of a comparison learns from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People, persons
from eyeset.datasets.schema import TRAINING
from eyeset.steps.seeding import rng_for


@dataclass(frozen=True)
class Arm:
    name: str
    parts: tuple[Dataset, ...]  # none for a model that is scored as it is
    start: Path | None = None
    few: int | None = None  # rows to draw afresh for each seed, in place of all

    def rows(self, seed: int) -> list[Dataset]:
        return [_spread(part, self.few, seed) if self.few else part for part in self.parts]

    @property
    def fitted_on(self) -> People:
        """Its own people, and those behind any generator that made its rows."""
        behind = [part.manifest.fitted_on for part in self.parts]
        return People.union([*behind, *(People.of(part.table) for part in self.parts)])


def training_rows(path: Path) -> Dataset:
    return Dataset(path).holding("compare", "eyes").labelled("compare", *TRAINING)


def _spread(rows: Dataset, count: int, seed: int) -> Dataset:
    """Random rows, taking everyone once before anyone twice."""
    order, people = rng_for("few", seed).permutation(len(rows)), persons(rows.table)
    taken: dict[str | None, int] = {}
    turns = []
    for position in order:
        taken[people[position]] = taken.get(people[position], 0) + 1
        turns.append(taken[people[position]])
    return rows.take(order[np.argsort(turns, kind="stable")[:count]])
