"""What a run of `match` found, for its text, its files and its page."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from eyeset.evaluation.recognition.ledger import Ledger
from eyeset.eye.error_rates import Tally
from eyeset.eye.strip import Strip


@dataclass
class Result:
    """`ledger` is the headline, under `name`. Others on the same rows lie `beside` it."""

    name: str
    ledger: Ledger
    beside: dict[str, Tally] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)  # more facts
    lines: list[str] = field(default_factory=list)  # and the same in words
    notes: list[str] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)  # by row
    strips: list[tuple[int, dict[str, Strip]]] = field(default_factory=list)  # to show side by side
    hough: bool = False

    @cached_property
    def facts(self) -> dict[str, Any]:
        facts = self.ledger.facts()
        by = {each.title: each.facts(facts["threshold"]) for each in self.ledger.breakdowns}
        return {
            "matcher": self.name,
            **facts,
            "not_encoded": len(self.failures),
            **self.extra,
            "beside": {name: tally.facts() for name, tally in self.beside.items()},
            "by": {title: kinds for title, kinds in by.items() if kinds},
            "notes": self.notes,
        }

    @property
    def tallies(self) -> dict[str, Tally]:
        return {self.name: self.ledger.tally, **self.beside}
