"""The `compare` step."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field, model_validator

from eyeset.comparison.arms import Arm, training_rows
from eyeset.comparison.experiments import EXPERIMENTS, Experiment, Name
from eyeset.comparison.table import OVERALL, in_words, plot, tabulate
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import write_json
from eyeset.datasets.people import People, persons
from eyeset.datasets.schema import regions_in
from eyeset.errors import EyesetError, counted, some
from eyeset.evaluation.breakdown import groups_by
from eyeset.evaluation.scoring import notes_on, scorable, scored
from eyeset.networks.design import Architecture
from eyeset.steps.parallel import progress
from eyeset.steps.step import DatasetPath, Input, Outcome, Seed, Step
from eyeset.training.learner import Learner
from eyeset.training.schedule import Schedule

Datasets = Annotated[tuple[Path, ...], Input("dataset")]

_FEW_PEOPLE = 5


class Compare(Learner, Step):
    """Find out whether some data helps a segmenter.

    One arm learns from DS's training rows, and each other arm from what you name. All train to
    their plateau, with several seeds, and are scored on DS's test people.
    """

    use = "compare"
    makes = "report"

    dataset: DatasetPath
    add: Datasets = Field((), description="An arm that learns from DS and from this.")
    instead: Datasets = Field((), description="An arm that learns from this alone.")
    experiment: Name | None = Field(None, description="Ready-made arms, built from DS.")
    network: tuple[Architecture, ...] = Field(("unet",), min_length=1, description="Repeatable.")
    measure: Literal["iris", "iris_with_pupil", "pupil", "sclera", "miou"] = Field(
        "iris", description="The IoU to compare."
    )
    by: tuple[str, ...] = Field((), description="A column to break the results down by.")
    bins: int = Field(5, ge=1, le=50, description="Equal-width bins of a numeric column.")
    seeds: int = Field(3, ge=2, le=100, description="Runs of each arm.")
    steps: int = Field(20_000, ge=1, le=10_000_000, description="The most that a run may take.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _something_to_compare(self) -> Self:
        if not (self.add or self.instead or self.experiment):
            raise ValueError("name what to compare, with `add`, `instead` or `experiment`")
        if self.pretrained and "unet" in self.network:
            raise ValueError("`unet` has no pretrained encoder; `resnet-unet` has")
        designed = {"network", "size", "width"} & self.model_fields_set
        if self.experiment == "rendered" and designed:
            raise ValueError("the `rendered` experiment uses the shipped model's network")
        return self

    def build(self, folder: Path) -> Outcome:
        own = Dataset(self.dataset).holding(self.use, "eyes").labelled(self.use, "test")
        for column in self.by:  # before the hours of training
            groups_by(own, column, self.bins)
        with TemporaryDirectory(dir=folder) as scratch:
            experiment = self._experiment(Path(scratch))
            return self._carry_out(experiment, folder)

    def _experiment(self, scratch: Path) -> Experiment:
        own = training_rows(self.dataset)
        plan = Experiment((Arm(_name(self.dataset), (own,)),), Dataset(self.dataset))
        if self.experiment:
            plan = EXPERIMENTS[self.experiment](self.dataset, scratch)
        arms = (
            *plan.arms,
            *(Arm(f"with {_name(path)}", (own, training_rows(path))) for path in self.add),
            *(Arm(_name(path), (training_rows(path),)) for path in self.instead),
        )
        if len({arm.name for arm in arms}) < len(arms):
            raise EyesetError("Arms are named after their folders, so no two may share a name.")
        return Experiment(arms, plan.truth, tuple(dict.fromkeys(plan.by + self.by)), plan.note)

    def _carry_out(self, experiment: Experiment, folder: Path) -> Outcome:
        labelled = experiment.truth.labelled(self.use)
        test, val = labelled.labelled(self.use, "test"), labelled.in_splits("val")
        for arm in experiment.arms:
            self._check_regions(arm, test)
            test = scorable(test, f"The arm `{arm.name}`", arm.fitted_on, regions_in(test.table))
        jobs = [
            (network, arm, self.seed + number)
            for network in dict.fromkeys(self.network)
            for arm in experiment.arms
            for number in range(self.seeds if arm.parts else 1)
        ]
        runs = [self._run(*job, val, test) for job in progress(jobs, self.use)]

        found: dict[str, dict[str, list[list[float]]]] = {}
        for run in runs:
            found.setdefault(run["network"], {}).setdefault(run["arm"], []).append(run["scores"])
        trials = {n: {a: np.array(s) for a, s in arms.items()} for n, arms in found.items()}
        known = zip(persons(test.table), test.column("id"), strict=True)
        people = np.array([person or name for person, name in known])
        groups = {column: groups_by(test, column, self.bins) for column in experiment.by}
        table = list(tabulate(trials, groups, people))

        notes = notes_on(test, People.union(arm.fitted_on for arm in experiment.arms))
        notes += filter(None, [experiment.note])
        if len({*people}) < _FEW_PEOPLE:
            notes.append("With so few test subjects, the intervals are themselves uncertain.")
        if not val:
            notes.append("With no val split, the training loss decided when to stop.")
        if short := sorted({run["arm"] for run in runs if run["steps"] and not run["plateau"]}):
            notes.append(f"Short of their plateau after {self.steps:,} steps: {some(short)}.")
        return self._report(folder, table, runs, test, len({*people}), notes)

    def _check_regions(self, arm: Arm, test: Dataset) -> None:
        needed = {"miou": {*regions_in(test.table)}, "iris_with_pupil": {"iris"}}
        for rows in (test, *arm.parts[:1]):
            if lacking := needed.get(self.measure, {self.measure}) - {*regions_in(rows.table)}:
                raise EyesetError(
                    f"{rows.path} does not label the {min(lacking)}. Choose another `measure`."
                )

    def _run(
        self, network: Architecture, arm: Arm, seed: int, val: Dataset, test: Dataset
    ) -> dict[str, Any]:
        from eyeset.networks.segmenter import Segmenter

        schedule = Schedule(self.steps if arm.parts else 0, patient=True)
        if arm.start and not arm.parts:
            segmenter = Segmenter.load(arm.start)
        else:
            learnt = self.learn(network, arm.rows(seed), val, schedule, seed, arm.start)
            segmenter = Segmenter(*learnt)
        key = self.measure if self.measure == "miou" else f"iou.{self.measure}"
        return {
            "network": network,
            "arm": arm.name,
            "seed": seed,
            "steps": schedule.end,
            "plateau": schedule.plateau,
            "scores": [frame.get(key, np.nan) for _, frame in scored(segmenter, test)],
        }

    def _report(
        self,
        folder: Path,
        table: list[dict[str, Any]],
        runs: list[dict[str, Any]],
        test: Dataset,
        people: int,
        notes: list[str],
    ) -> Outcome:
        measure = "mIoU" if self.measure == "miou" else f"{self.measure.replace('_', ' ')} IoU"
        frames = [
            {key: run[key] for key in ("network", "arm", "seed")} | {"id": name, "score": score}
            for run in runs
            for name, score in zip(test.column("id"), run.pop("scores"), strict=True)
        ]
        pq.write_table(pa.Table.from_pylist(frames), folder / "frames.parquet")
        result = {"measure": measure, "table": table, "runs": runs, "notes": notes}
        write_json(folder / "comparison.json", result)
        headline: dict[str, dict[str, float]] = {}
        for row in (row for row in table if row["column"] == OVERALL):
            headline.setdefault(row["network"], {})[row["arm"]] = row["score"]
        write_json(folder / "metrics.json", {**headline, "note": " ".join([f"{measure}.", *notes])})
        plot(table, measure, folder / "comparison.png")
        basis = f"Intervals allow for {self.seeds} seeds and {counted(people, 'test subject')}."
        return Outcome("\n".join([in_words(table, measure), " ".join([basis, *notes])]), result)


def _name(path: Path) -> str:
    return path.resolve().name
