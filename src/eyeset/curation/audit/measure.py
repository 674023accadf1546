"""What a measure is: columns of numbers about each row, with no opinion on them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar, NamedTuple

from eyeset.curation.audit import measures
from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.view import View
from eyeset.datasets.dataset import Content, Dataset
from eyeset.datasets.people import columns
from eyeset.errors import counted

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
    rows: list[dict[str, Any]]  # each row's columns, and what a measure keeps for `compare`
    unreadable: dict[int, str]
    modelled: set[int]  # rows with no mask, in which the shipped model looked for the eye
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
        rows = sum(len(side.modelled) for side in self.sides())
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

    def having(self, key: str) -> list[int]:
        return [position for position, row in enumerate(self.rows) if row.get(key) is not None]


class Measure:
    """Subclass it in a new file under `measures/`, and judge its columns in a suite."""

    columns: ClassVar[Mapping[str, str]]  # what each means
    needs: ClassVar[str]  # completes "It needs ..."
    contents: ClassVar[tuple[Content, ...]] = ("eyes",)
    # A row whose parent is beside it says nothing new about copies or about who it shows.
    takes_children: ClassVar[bool] = True

    def take(self, view: View) -> Mapping[str, Any]:
        """What one row shows. A column that cannot be measured on it is left out."""
        return {}

    def compare(self, survey: Survey) -> None:
        """Fill the columns that depend on other rows."""


def all_measures() -> list[Measure]:
    for module in iter_modules(measures.__path__):
        import_module(f"{measures.__name__}.{module.name}")
    kinds = sorted(Measure.__subclasses__(), key=lambda kind: kind.__name__)
    return [kind() for kind in kinds]
