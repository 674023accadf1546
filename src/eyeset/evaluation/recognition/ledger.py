"""Everything that is kept of a stream of scored pairs. Its size follows the rows, not the pairs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from eyeset.evaluation.recognition.breakdown import Breakdown
from eyeset.evaluation.recognition.pairing import Scored
from eyeset.evaluation.recognition.rows import Rows
from eyeset.eye.error_rates import UNIT_LEVELS, SubjectTally, Tally, level_of

_WORST = 6
_FEWEST_SUBJECTS = 5  # to resample


class Pair(NamedTuple):
    distance: float
    probe: int
    gallery: int


class Ledger:
    """`subjects` are the rows whose people are resampled; `encoded` marks the usable rows."""

    def __init__(
        self,
        rows: Rows,
        subjects: np.ndarray,
        encoded: np.ndarray,
        breakdowns: Sequence[Breakdown] = (),
        levels: np.ndarray = UNIT_LEVELS,
    ) -> None:
        self.rows, self.encoded, self.breakdowns = rows, encoded, breakdowns
        people = np.unique(rows.person[subjects[rows.named[subjects]]])
        self._subject = np.searchsorted(people, rows.person)
        self._pairs = SubjectTally(max(len(people), 1), levels)
        self._lost = np.zeros(2, np.int64)  # impostor and genuine pairs with a row not encoded
        self._nearest = np.full((2, len(rows)), np.iinfo(np.int64).max)  # likewise, as levels
        self.worst_genuine: list[Pair] = []
        self.worst_impostor: list[Pair] = []

    def filled(self, batches: Iterable[Scored]) -> Self:
        for scored in batches:
            genuine = self.rows.iris[scored.probe] == self.rows.iris[scored.gallery]
            usable = self.encoded[scored.probe] & self.encoded[scored.gallery]
            self._lost += np.bincount(genuine[~usable], minlength=2)
            self._add(scored.take(usable), genuine[usable])
        return self

    def _add(self, scored: Scored, genuine: np.ndarray) -> None:
        probe, gallery, distance, mutual = scored
        level = level_of(distance, self._pairs.levels)
        self._pairs.add(self._subject[probe], self._subject[gallery], genuine, level)
        kind = genuine * len(self.rows)
        np.minimum.at(self._nearest.ravel(), kind + probe, level)
        np.minimum.at(self._nearest.ravel(), (kind + gallery)[mutual], level[mutual])
        for breakdown in self.breakdowns:
            breakdown.add(scored, genuine, level)
        compared = ~np.isnan(distance)
        self.worst_genuine = _extremes(self.worst_genuine, scored.take(genuine & compared), -1)
        self.worst_impostor = _extremes(self.worst_impostor, scored.take(~genuine & compared), 1)

    @property
    def tally(self) -> Tally:
        return self._pairs.whole()

    def facts(self) -> dict[str, Any]:
        tally, (hits, tries) = self.tally, self._identifications()
        genuine, impostor = (counts.copy() for counts in tally[:2])
        impostor[-1] += self._lost[0]
        genuine[-1] += self._lost[1]
        return {
            **tally.facts(),
            "threshold": tally.threshold(),  # rounded, it could pass a score
            "fnmr_at_fmr": {name: round(tally.fnmr_at(f), 6) for name, f in tally.limits().items()},
            "rank_1": round(hits.sum() / tries.sum(), 6),
            "intervals": self._intervals(hits, tries),
            "incomparable": int(tally.genuine[-1] + tally.impostor[-1]),
            "eer_counting_failures": round(Tally(genuine, impostor, tally.levels).eer(), 6),
        }

    def _identifications(self) -> tuple[np.ndarray, np.ndarray]:
        """By group of subjects: the probes whose nearest row is their own eye, and all with one."""
        stranger, own = self._nearest
        groups, last = self._pairs.groups, len(self._pairs.levels)
        hits, tries = (
            np.bincount(self._subject[chosen] % groups, minlength=groups)
            for chosen in ((own < stranger) & (own < last), own <= last)
        )
        return hits, tries

    def _intervals(self, hits: np.ndarray, tries: np.ndarray) -> dict[str, list[float]]:
        """95% intervals. Resampling cannot find an error that never happened, so allow three."""
        if np.count_nonzero(tries) < _FEWEST_SUBJECTS:
            return {}
        tally, draws = self.tally, self._pairs.draws()
        resampled = [each for each in self._pairs.resampled() if each.has_both]

        def rate(measure: Callable[..., float], *given: float) -> list[float]:
            low, high = _middle([measure(each, *given) for each in resampled])
            return [low, max(high, round(min(3 / tally.genuine.sum(), 1), 6))]

        low, high = _middle(draws @ hits / np.maximum(draws @ tries, 1))
        return {
            "eer": rate(Tally.eer),
            "d_prime": _middle([each.d_prime() for each in resampled]),
            "rank_1": [min(low, round(max(1 - 3 / tries.sum(), 0), 6)), high],
            **{name: rate(Tally.fnmr_at, fmr) for name, fmr in tally.limits().items()},
        }


def _middle(values: Sequence[float] | np.ndarray) -> list[float]:
    return np.percentile(values, (2.5, 97.5)).round(6).tolist()


def _extremes(kept: list[Pair], scored: Scored, sign: int) -> list[Pair]:
    """The nearest pairs so far or, with a `sign` of -1, the farthest."""
    keys = sign * scored.distance
    first = np.argpartition(keys, _WORST)[:_WORST] if len(keys) > _WORST else range(len(keys))
    new = (
        Pair(float(scored.distance[n]), int(scored.probe[n]), int(scored.gallery[n])) for n in first
    )
    return sorted([*kept, *new], key=lambda pair: (sign * pair.distance, pair))[:_WORST]
