"""Trying methods on people and probes that they were not fitted on, against no change at all."""

from typing import Any, Literal, NamedTuple

import numpy as np

from eyeset.eye.alignment import aligned, fidelity
from eyeset.eye.error_rates import UNIT_LEVELS, SubjectTally, level_of
from eyeset.eye.matcher import LogGabor
from eyeset.eye.strip import Strip
from eyeset.generators.sensor.captures import Captures, Side
from eyeset.generators.sensor.method import Method
from eyeset.generators.sensor.translator import Translator

Population = Literal["unseen", "closed_set"]

FEWEST_PEOPLE = 4

_MOST_COMPARED = 24  # strips of each half, for PSNR and SSIM
_SURE, _LIKELY, _PROBABLE = 0.95, 0.9, 2 / 3  # shares of the resamples of subjects
_LEAST_GAIN = 1.1  # in d-prime: less than this seldom shows in the errors


class Attempt(NamedTuple):
    """One method's results. The method is None for no change."""

    method: Method | None
    tallies: dict[Population, SubjectTally]
    likeness: dict[str, float]

    @property
    def label(self) -> str:
        return self.method.label if self.method else "no change"

    def beats(self, other: "Attempt", population: Population) -> bool:
        """Its EER is surely lower; or it parts the scores much better, at no higher EER.

        An EER rests on the few worst pairs, so a small trial can seldom be sure of it alone.
        Nothing beats an attempt that makes no errors.
        """
        lower, no_higher, wider = self._chances(other, population)
        own, theirs = (each.tallies[population].whole() for each in (self, other))
        much_wider = wider >= _SURE and own.d_prime() >= _LEAST_GAIN * abs(theirs.d_prime())
        return theirs.eer() > 0 and (lower >= _SURE or (much_wider and no_higher >= _PROBABLE))

    def errs_less_than(self, other: "Attempt", population: Population) -> bool:
        return self._chances(other, population)[0] >= _LIKELY

    def _chances(self, other: "Attempt", population: Population) -> list[float]:
        """How often its EER is lower, its EER is no higher, and its d-prime is higher."""
        own, theirs = (
            np.array(
                [(each.eer(), each.d_prime()) for each in tally.resampled() if each.has_both]
            ).T
            for tally in (self.tallies[population], other.tallies[population])
        )
        return np.mean(
            [own[0] < theirs[0], own[0] <= theirs[0], own[1] > theirs[1]], axis=1
        ).tolist()

    def facts(self, untouched: "Attempt") -> dict[str, Any]:
        facts: dict[str, Any] = {"candidate": self.label}
        for population, pairs in self.tallies.items():
            tally, threshold = pairs.whole(), untouched.tallies[population].whole().threshold()
            facts[population] = {
                **tally.facts(),
                "genuine_mean": round(tally.moments(tally.genuine)[0], 4),
                "fmr_at_untouched_threshold": round(tally.errors_at(threshold)[0], 6),
            }
        return facts | self.likeness


def fitted(method: Method, captures: Captures, probes: Side, closed_set: bool) -> Translator:
    """A dictionary takes each eye's first pair. So does any method for a closed set, whose later
    probes must be new to it."""
    if method.holds_irises or closed_set:
        probes = probes.take(probes.rank == 0)
    return Translator.fit(method, probes.strips, captures.opposite(probes).strips)


class Trial:
    """The people are halved. A method is fitted on each half in turn, and carries every probe."""

    def __init__(self, captures: Captures, closed_set: bool) -> None:
        self._captures, self._closed_set = captures, closed_set
        self.people = int(captures.person.max()) + 1
        self._enrolled = LogGabor().codes(captures.gallery.strips)

    def attempt(self, method: Method | None) -> Attempt:
        captures, probes = self._captures, self._captures.probes
        tallies: dict[Population, SubjectTally] = {
            "unseen": SubjectTally(self.people),
            "closed_set": SubjectTally(self.people),
        }
        likeness = []
        for half in (0, 1):
            seen = captures.person[probes.eye] % 2 == half
            carried = probes
            if method:
                translator = fitted(method, captures, probes.take(seen), self._closed_set)
                carried = probes._replace(strips=translator.carry(probes.strips))
            self._score(carried.take(~seen), tallies["unseen"])
            self._score(carried.take(seen & (probes.rank > 0)), tallies["closed_set"])
            likeness.append(self._likeness(carried.take(np.flatnonzero(~seen)[:_MOST_COMPARED])))
        return Attempt(
            method,
            {name: pairs for name, pairs in tallies.items() if pairs.whole().has_both},
            {name: round((a + likeness[1][name]) / 2, 4) for name, a in likeness[0].items()},
        )

    def _score(self, probes: Side, tally: SubjectTally) -> None:
        if len(probes.eye):
            distances = LogGabor().distances(LogGabor().codes(probes.strips), self._enrolled)
            own, other = (
                eyes.ravel()
                for eyes in np.meshgrid(probes.eye, self._captures.gallery.eye, indexing="ij")
            )
            person = self._captures.person
            tally.add(
                person[own], person[other], own == other, level_of(distances.ravel(), UNIT_LEVELS)
            )

    def _likeness(self, probes: Side) -> dict[str, float]:
        truths: Strip = self._captures.opposite(probes).strips
        return fidelity(aligned(probes.strips, truths), truths)._asdict()
