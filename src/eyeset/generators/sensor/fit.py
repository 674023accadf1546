"""The `fit sensor` step."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.datasets.results import write_csv
from eyeset.datasets.schema import TRAINING
from eyeset.errors import EyesetError, counted
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.generators.arrays import keep
from eyeset.generators.sensor import card, verdict
from eyeset.generators.sensor.captures import Captures, eyes_of, shared_eyes, two_sensors, unwrapped
from eyeset.generators.sensor.dictionary import Dictionary
from eyeset.generators.sensor.eigeniris import Eigeniris
from eyeset.generators.sensor.method import Method
from eyeset.generators.sensor.network import Network
from eyeset.generators.sensor.trial import FEWEST_PEOPLE, Attempt, Population, Trial, fitted
from eyeset.generators.sensor.wiener import Wiener
from eyeset.steps.kinds import Fit
from eyeset.steps.parallel import progress
from eyeset.steps.step import Outcome, Seed

_ENOUGH_EYES, _MOST_ENROLLED = 300, 2000


class FitSensor(Fit):
    """Learn to carry one sensor's iris strips to another's look, if that helps matching.

    A filter, a small network, eigenirises and a coupled patch dictionary are each tried on
    held-out subjects, beside no change at all. A method is kept only if it surely does better.
    """

    use = "sensor"

    gallery: str | None = Field(
        None, description="The sensor whose look to imitate. Of two, the first by name."
    )
    probe: str | None = Field(None, description="The sensor whose probes will be carried over.")
    closed_set: bool = Field(
        False, description="Enrol every eye, in any split, choose for them, and serve no others."
    )
    method: Literal["best", "filter", "network", "eigeniris", "dictionary"] = Field(
        "best", description="Name one to keep it, even if it makes matching worse."
    )
    rows: int = Field(ROWS, ge=8, le=128, description="Of a strip, from pupil to limbus.")
    columns: int = Field(COLUMNS, ge=64, le=1024, description="Of a strip, once round.")
    patch: tuple[Annotated[int, Field(ge=2)], ...] = Field(
        (17,), min_length=1, description="Side of the dictionary's patches. Several make a sweep."
    )
    stride: int = Field(4, ge=1, description="Between patches.")
    atoms: int = Field(5, ge=1, le=64, description="Atoms that OMP may use for a patch.")
    steps: int = Field(150, ge=1, le=100_000, description="Of the network's training.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _patches_fit(self) -> Self:
        tried = self.method in ("best", "dictionary")
        if tried and max(self.patch) > min(self.rows, self.columns):
            raise ValueError("`patch` must fit within `rows` and `columns`")
        return self

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset).holding("fit sensor", "eyes")
        gallery, probe = two_sensors(dataset, self.gallery, self.probe)
        usable = dataset if self.closed_set else dataset.in_splits(*TRAINING)
        eyes = shared_eyes(usable, (gallery, probe), self.seed)
        if self.closed_set and len(eyes) > _MOST_ENROLLED:
            raise EyesetError(
                f"A closed set holds at most {_MOST_ENROLLED:,} eyes, and {self.dataset} has "
                f"{len(eyes):,}. Choose some with `eyeset select`, or drop --closed-set."
            )
        eyes = eyes if self.closed_set else eyes[:_ENOUGH_EYES]
        captures, lost = unwrapped(usable, eyes, self.rows, self.columns)
        attempts, method, reason = self._choose(captures.first(_ENOUGH_EYES))
        if method:
            translator = fitted(method, captures, captures.probes, self.closed_set)
            keep(folder, "translator", translator.weights)

        trial = [attempt.facts(attempts[0]) for attempt in attempts]
        _write_trial(folder / "trial.csv", trial)
        people = int(captures.person.max()) + 1
        holds = card.contents(method, dataset.manifest, people)
        table = verdict.table(trial) if trial else ""
        (folder / "README.md").write_text(
            card.card(gallery, probe, self.closed_set, holds, reason, table), encoding="utf-8"
        )
        summary = f"From {probe} to {gallery}, on {counted(len(captures.person), 'eye')}."
        summary += f" No iris was found in {counted(lost, 'image')}." * bool(lost)
        summary += " These figures come from rendered eyes." * (not dataset.manifest.real)
        firsts = usable.take(captures.probes.position[captures.probes.rank == 0])
        chosen = next((attempt for attempt in attempts if attempt.method is method), None)
        return Outcome(
            "\n\n".join(filter(None, (summary, table, f"{reason} {holds}"))),
            details={
                "gallery": gallery,
                "probe": probe,
                "method": method.name if method else "none",
                "closed_set": self.closed_set,
                "verdict": reason,
                "trial": trial,
                "populations": verdict.by_population(chosen, attempts),
                "enrolled": sorted(eyes_of(firsts)),
                "images": firsts.column("image_sha256")
                if self.closed_set or (method and method.holds_irises)
                else [],
            },
            counts={"eyes": len(captures.person), "subjects": people, "not_encoded": lost},
            fitted_on=People.of(
                usable.take(np.r_[captures.gallery.position, captures.probes.position]).table
            ),
        )

    def _choose(self, captures: Captures) -> tuple[list[Attempt], Method | None, str]:
        candidates = [
            method
            for method in (
                *(Wiener(), Network(self.steps, self.seed), Eigeniris()),
                *(Dictionary(patch, self.stride, self.atoms) for patch in sorted({*self.patch})),
            )
            if self.method in ("best", method.name)
        ]
        trial, population = Trial(captures, self.closed_set), self._population
        tried = [None, *candidates] if trial.people >= FEWEST_PEOPLE else []
        attempts = [trial.attempt(method) for method in progress(tried, "trying")]
        winner, reason = verdict.judged(attempts, population, trial.people)
        if winner or self.method == "best":
            return attempts, winner and winner.method, reason
        if not (attempts and population in attempts[0].tallies):
            return attempts, candidates[0], f"Kept the {candidates[0].label} as asked, untried."
        best = min(attempts[1:], key=lambda attempt: attempt.tallies[population].whole().eer())
        effect = verdict.change(best, attempts[0], population)
        return (
            attempts,
            best.method,
            f"Kept the {best.label} as asked, but it may not help: {effect}.",
        )

    @property
    def _population(self) -> Population:
        return "closed_set" if self.closed_set else "unseen"


def _write_trial(path: Path, trial: list[dict[str, Any]]) -> None:
    rows = [
        {"candidate": facts["candidate"], "population": population, **facts[population]}
        for facts in trial
        for population in ("unseen", "closed_set")
        if population in facts
    ]
    if rows:
        write_csv(path, list(rows[0]), rows)
