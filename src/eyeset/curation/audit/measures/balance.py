"""Whether the splits, and the dataset that is searched, are drawn alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.measure import Measure, Survey
from eyeset.datasets.people import persons
from eyeset.eye.regions import REGIONS

_FEWEST = 10  # rows on either side
_CATEGORIES = ("sensor", "eye")
_MEASURED = ("brightness", *(f"{region}_share" for region in REGIONS))


class Balance(Measure):
    columns: ClassVar = {
        "subject_weight": "Rows of this row's subject, over those of the median subject.",
        "split_drift": "Largest distance from train to this row's split, from 0 (alike) to 1.",
        "drift": "Largest distance from this dataset to the one given with --against.",
    }
    needs = f"{_FEWEST} rows or more in train and in another split"
    contents = ("eyes", "masks")

    def compare(self, survey: Survey) -> None:
        survey.excuses["subject_weight"] = "it needs subject ids"
        survey.excuses["drift"] = f"it needs --against, and {_FEWEST} rows in each dataset"
        _weigh_subjects(survey)
        splits = survey.dataset.column("split")
        train, *held_out = (
            [row for row, name in enumerate(splits) if name == split]
            for split in ("train", "val", "test")
        )
        for split, rows in zip(("val", "test"), held_out, strict=True):
            _drift(survey, "split_drift", rows, _traits(survey, train), f"{split} and train")
        if other := survey.against:
            theirs = _traits(other, range(len(other.dataset)))
            _drift(survey, "drift", range(len(splits)), theirs, "the two datasets")


def _weigh_subjects(survey: Survey) -> None:
    subjects, people = survey.dataset.column("subject"), persons(survey.dataset.table)
    named = [row for row, subject in enumerate(subjects) if subject is not None]
    # Copies that a step made for training would make every training subject look heavy.
    parents = survey.dataset.column("parent")
    sizes = Counter(people[row] for row in named if parents[row] is None)
    if not sizes:
        return
    usual = float(np.median(list(sizes.values())))
    survey.column("subject_weight")[named] = [sizes[people[row]] / usual for row in named]
    person, size = sizes.most_common(1)[0]
    detail = f"subject {subjects[people.index(person)]} has {size:,} rows; the median is {usual:g}"
    survey.evidence["subject_weight", None].append(Evidence(detail))


def _traits(survey: Survey, rows: Sequence[int]) -> dict[str, list[Any]]:
    """The known values of what is compared."""
    every = {name: survey.dataset.column(name) for name in (*_CATEGORIES, "dilation", "iris_r")}
    every |= {name: survey.column(name).tolist() for name in _MEASURED}
    return {
        name: [value for row in rows if (value := values[row]) is not None and value == value]
        for name, values in every.items()
    }


def _drift(
    survey: Survey, column: str, rows: Sequence[int], theirs: dict[str, list[Any]], between: str
) -> None:
    distances = {
        name: _distance(ours, theirs[name], name in _CATEGORIES)
        for name, ours in _traits(survey, rows).items()
        if min(len(ours), len(theirs[name])) >= _FEWEST
    }
    if distances:
        largest = sorted(distances, key=distances.__getitem__, reverse=True)[:3]
        survey.column(column)[list(rows)] = distances[largest[0]]
        listed = ", ".join(f"{name} ({distances[name]:.2f})" for name in largest)
        survey.evidence[column, None].append(Evidence(f"{between} differ most in {listed}"))


def _distance(ours: list[Any], theirs: list[Any], categories: bool) -> float:
    """Total variation between categories, or Kolmogorov and Smirnov's between numbers.

    Less what two small samples of one population would show by chance.
    """
    values, places = np.unique([*ours, *theirs], return_inverse=True)
    first, second = (
        np.bincount(part, minlength=len(values)) / len(part)
        for part in np.split(places, [len(ours)])
    )
    apart = (
        np.abs(first - second).sum() / 2 if categories else np.abs((first - second).cumsum()).max()
    )
    return max(float(apart) - 0.87 * np.sqrt(1 / len(ours) + 1 / len(theirs)), 0)
