"""Cases measure, tables show what they measured, and a section is some tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from benchmarks.speed.bench import Bench

Facts = dict[str, Any]


class CaseError(Exception):
    """A case could not be measured, or its two sides disagree."""


class Case(NamedTuple):
    name: str
    measure: Callable[["Bench"], Facts]


class Row(NamedTuple):
    """`cells` gets the facts of each of `cases`, and gives what follows `labels`."""

    labels: Sequence[str]
    cases: Sequence[Case]
    cells: Callable[..., Iterable[str]]

    def filled(self, results: Mapping[str, Facts]) -> list[str] | None:
        """None until all of its cases have been run."""
        if any(case.name not in results for case in self.cases):
            return None
        found = [results[case.name] for case in self.cases]
        failed = any("error" in facts for facts in found)
        return [*self.labels, *(["**failed**"] if failed else self.cells(*found))]


class Table(NamedTuple):
    name: str  # of its place in docs/speed.md
    heading: Sequence[str]
    rows: Sequence[Row]

    @property
    def cases(self) -> list[Case]:
        return [case for row in self.rows for case in row.cases]

    def markdown(self, results: Mapping[str, Facts]) -> str:
        """The rows that have results, or nothing if none has."""
        rows = [cells for row in self.rows if (cells := row.filled(results))]
        lines = [self.heading, ["---"] * len(self.heading), *rows] if rows else []
        padded = ([*cells, *[""] * (len(self.heading) - len(cells))] for cells in lines)
        return "".join(f"| {' | '.join(cells)} |\n" for cells in padded)


def agree(share: float, least: float, what: str) -> str:
    """Fail unless `share` is at least `least`. Returns the finding in words."""
    if not share >= least:
        raise CaseError(f"The two sides disagree: {share:.2%} {what}, under {least:.0%}.")
    return f"{share:.1%} {what}".replace("100.0%", "100%")
