"""What a measure is: columns of numbers about each row, with no opinion on them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.view import View
from eyeset.datasets.dataset import Content, Dataset
from eyeset.datasets.people import columns
from eyeset.errors import counted
from eyeset.steps.spill import Spill

PREFIX = "measured_"  # keeps a measure apart from a user's column of the same name


class Link(NamedTuple):
    """Two rows that must not be in different splits."""

    row: int
    other: int
    relation: str  # completes "This row is ... that one"
    against: bool = False  # `other` is in the dataset that was searched


@dataclass
class Survey:
    """Everything measured on a dataset."""

    dataset: Dataset
    values: dict[str, np.ndarray] = field(default_factory=dict)  # by column; NaN if not measured
    arrays: dict[str, Spill] = field(default_factory=dict)  # what measures keep for `compare`
    unreadable: dict[int, str] = field(default_factory=dict)
    modelled: int = 0  # rows with no mask, in which the shipped model looked for the eye
    against: "Survey | None" = None
    links: list[Link] = field(default_factory=list)
    # By column and row. The row is None for evidence about the whole dataset.
    evidence: dict[tuple[str, int | None], list[Evidence]] = field(
        default_factory=lambda: defaultdict(list)
    )
    excuses: dict[str, str] = field(default_factory=dict)  # why a column has no values
    caveats: list[str] = field(default_factory=list)  # kinds of link that could not be looked for

    def sides(self) -> list["Survey"]:
        return [self, self.against] if self.against else [self]

    def model_note(self) -> str:
        """What rests on the shipped model, in a sentence; or nothing."""
        rows = sum(side.modelled for side in self.sides())
        note = f"The shipped model looked for the eye in {counted(rows, 'row')} without a mask."
        return note if rows else ""

    def families(self) -> list[str]:
        """For each row, the id of the row that it descends from by `parent`, or else its own."""
        parents = dict(columns(self.dataset.table, "id", "parent"))

        def eldest(name: str) -> str:
            met = {name}
            while (parent := parents.get(name)) and parent not in met:
                met.add(name := parent)
            return name

        return [eldest(name) for name in parents]

    def column(self, name: str) -> np.ndarray:
        """A measure's values, to read or to fill."""
        if name not in self.values:
            self.values[name] = np.full(len(self.dataset), np.nan)
        return self.values[name]

    def kept(self, name: str) -> Spill:
        if name not in self.arrays:
            self.arrays[name] = Spill(len(self.dataset))
        return self.arrays[name]

    def having(self, name: str) -> np.ndarray:
        """The rows on which a column was measured."""
        return np.flatnonzero(~np.isnan(self.column(name)))


class Measure:
    """Subclass it in a new file under `measures/`, and judge its columns in a suite."""

    columns: ClassVar[Mapping[str, str]]  # what each means
    needs: ClassVar[str]  # completes "It needs ..."
    contents: ClassVar[tuple[Content, ...]] = ("eyes",)
    # A row whose parent is beside it says nothing new about copies or about who it shows.
    takes_children: ClassVar[bool] = True

    def take(self, view: View) -> Mapping[str, Any]:
        """What one row shows. A column that cannot be measured on it is left out.

        A tuple of arrays, under any other name, is kept for `compare`. This may run on another
        machine, so it changes nothing.
        """
        return {}

    def compare(self, survey: Survey) -> None:
        """Fill the columns that depend on other rows."""


def all_measures() -> list[Measure]:
    measures = import_module(f"{__package__}.measures")
    for module in iter_modules(measures.__path__):
        import_module(f"{measures.__name__}.{module.name}")
    kinds = sorted(Measure.__subclasses__(), key=lambda kind: kind.__name__)
    return [kind() for kind in kinds]
