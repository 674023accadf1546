"""Probes carried to another sensor's look, against the same probes untouched."""

from typing import Any

import numpy as np

from eyeset.evaluation.recognition.ledger import Ledger
from eyeset.evaluation.recognition.pairing import Pairing
from eyeset.evaluation.recognition.rows import Rows
from eyeset.evaluation.recognition.templates import Templates
from eyeset.eye.alignment import aligned, fidelity
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.error_rates import Tally
from eyeset.eye.strip import Strip

POPULATIONS = {"unseen": "unseen subjects", "closed_set": "dictionary subjects (closed set)"}

_MOST_COMPARED, _SHOWN = 100, 3


def populations(rows: Rows, pairing: Pairing) -> dict[str, Pairing]:
    """The probes of people that the translator never saw, and of those that it did."""
    seen = np.array([bool(flag) for flag in rows.column("in_dictionary")])[pairing.probes]
    parts = {"unseen": pairing.probes[~seen], "closed_set": pairing.probes[seen]}
    return {name: pairing._replace(probes=probes) for name, probes in parts.items()}


class Comparison:
    """One population's probes, carried and untouched."""

    def __init__(self, rows: Rows, templates: Templates, pairing: Pairing, carried: Ledger) -> None:
        self._carried = carried
        parents = pairing._replace(probes=rows.parent[pairing.probes])
        ledger = Ledger(rows, parents.rows, templates.encoded)
        self.untouched = ledger.filled(parents.scored(rows, templates.distances)).tally
        self._probes, self._strips = _against_truths(rows, templates, pairing)

    def facts(self) -> dict[str, Any]:
        before, after = self.untouched, self._carried.tally
        threshold = before.threshold()
        return {
            **self._carried.facts(),
            "untouched_eer": before.facts()["eer"],
            "untouched_d_prime": before.facts()["d_prime"],
            "untouched_threshold": round(threshold, 6),
            "at_untouched_threshold": {
                **_errors(after, threshold, ""),
                **_errors(before, threshold, "untouched_"),
            },
            **self._fidelity("carried", ""),
            **self._fidelity("untouched", "untouched_"),
        }

    def shown(self) -> list[tuple[int, dict[str, Strip]]]:
        """A few probes, each with its strips."""
        return [
            (self._probes[at], {name: stack.take(at) for name, stack in self._strips.items()})
            for at in _evenly(np.arange(len(self._probes)), _SHOWN)
        ]

    def _fidelity(self, name: str, prefix: str) -> dict[str, float]:
        measures = fidelity(self._strips[name], self._strips["true"])._asdict()
        return {prefix + measure: value for measure, value in measures.items()}


def _against_truths(
    rows: Rows, templates: Templates, pairing: Pairing
) -> tuple[list[int], dict[str, Strip]]:
    """Some probes, and their strips beside the gallery sensor's own of that eye.

    That is the eye's last gallery row, since a dictionary holds its first.
    """
    probes, gallery = pairing.within(templates.encoded)
    truths = dict(zip(rows.iris[gallery], gallery, strict=True))
    usable = np.isin(rows.iris[probes], rows.iris[gallery]) & templates.encoded[rows.parent[probes]]
    chosen = _evenly(probes[usable], _MOST_COMPARED)

    def stack(numbers: list[int]) -> Strip:
        found = (rows.located(int(row)).strip for row in numbers)
        return Strip.stack(strip.resized(ROWS, COLUMNS) for strip in found if strip)

    true = stack([truths[iris] for iris in rows.iris[chosen]])
    untouched, carried = (aligned(stack(side), true) for side in ([*rows.parent[chosen]], chosen))
    return chosen, {"untouched": untouched, "carried": carried, "true": true}


def _errors(tally: Tally, threshold: float, prefix: str) -> dict[str, float]:
    fmr, fnmr = tally.errors_at(threshold)
    return {f"{prefix}fmr": round(fmr, 6), f"{prefix}fnmr": round(fnmr, 6)}


def _evenly(values: np.ndarray, most: int) -> list[int]:
    return values[np.linspace(0, len(values) - 1, min(len(values), most)).astype(int)].tolist()
