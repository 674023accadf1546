"""Assigning splits so that nothing of one person is on two sides."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
from pydantic import Field

from eyeset.curation.audit.measure import Survey
from eyeset.curation.audit.measures.copies import Copies
from eyeset.curation.audit.measures.identity import Identity
from eyeset.curation.audit.survey import survey
from eyeset.curation.strata import Unit, deal_strata, strata_of
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import FRAME_DIGITS, columns, persons
from eyeset.datasets.schema import SPLITS
from eyeset.errors import EyesetError, suggest
from eyeset.eye.linking import components, sharing
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Derive
from eyeset.steps.splits import Splitting
from eyeset.steps.step import Input, Outcome


class Split(Splitting, Derive):
    """Assign splits, keeping each subject, its copies and its derived rows together.

    If only some rows have a split, they keep it and the rest are dealt. If all have, all are
    dealt afresh, except those that --earlier places.
    """

    use = "split"

    group: str | None = Field(None, description="Also keep together the rows alike in this column.")
    stratify: str | None = Field(None, description="Give each split its share of this column.")
    earlier: Annotated[Path | None, Input("dataset")] = Field(
        None, description="An earlier version, whose people and images stay in their splits."
    )
    locate: bool = Field(
        True, description="Let the shipped model locate irises to match in rows that have no mask."
    )

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset)
        groups = self._groups(dataset)
        found = survey(dataset, [Copies(), Identity()], locate=self.locate)
        units = _units(found, groups, _column(dataset, self.group))
        strata = strata_of(_column(dataset, self.stratify), units)
        bound = _bound(dataset, Dataset(self.earlier) if self.earlier else None, units)
        if len(units) == 1 and not bound and len(dataset) > 1 and 0 < self.test + self.val < 1:
            raise EyesetError(
                f"All rows of {self.dataset} are tied together by subject, copies or --group, "
                "so none can be held out."
            )

        dealt = deal_strata(self, strata, {name: len(rows) for name, rows in units.items()}, bound)
        splits = {row: dealt[name] for name, rows in units.items() for row in rows}

        def make(row: int) -> list[Sample]:
            return [replace(dataset[row], split=splits[row], group=groups[row])]

        outcome = self.write_from(folder, dataset, make)
        moved = sum(old not in (None, splits[r]) for r, old in enumerate(dataset.column("split")))
        text = f"{outcome.text} Rows that changed split: {moved:,}. {found.model_note()}"
        return replace(outcome, text=text.rstrip())

    def _groups(self, dataset: Dataset) -> list[str | None]:
        """Where the user says who belongs together, that replaces the guess from look-alikes."""
        first: dict[Any, str] = {}
        rows = columns(dataset.table, "group", "image_sha256")
        return [
            group and (group if key is None else first.setdefault(key, image[:FRAME_DIGITS]))
            for (group, image), key in zip(rows, _column(dataset, self.group), strict=True)
        ]


def _column(dataset: Dataset, name: str | None) -> list[Any]:
    if name is None:
        return [None] * len(dataset)
    if name not in dataset.table.column_names:
        advice = suggest(name, dataset.table.column_names)
        raise EyesetError(f"{dataset.path} has no column `{name}`. {advice}")
    if dataset.table[name].null_count == len(dataset):
        raise EyesetError(f"The column `{name}` of {dataset.path} is empty.")
    is_list = pa.types.is_list(dataset.table[name].type)
    return [str(value) if is_list else value for value in dataset.column(name)]


def _units(found: Survey, groups: list[str | None], keys: list[Any]) -> dict[str, Unit]:
    """The sets of rows that no split may part, each under a name that new rows seldom change."""
    dataset = found.dataset
    named = zip(persons(dataset.table), dataset.column("subject"), groups, strict=True)
    people = [group if subject is None else person for person, subject, group in named]
    families = found.families()
    pairs = [(link.row, link.other) for link in found.links]
    for shared in (people, families, keys):
        pairs += sharing(shared)
    members = defaultdict(list)
    for row, leader in enumerate(components(len(dataset), pairs)):
        members[leader].append(row)
    # An unnamed population is called after all its images, so it stays out of the name.
    subjects = dataset.column("subject")
    units: dict[str, Unit] = {}
    for rows in members.values():
        name = min(subjects[row] or people[row] or families[row] for row in rows)
        while name in units:
            name += "'"
        units[name] = rows
    return units


def _bound(dataset: Dataset, earlier: Dataset | None, units: dict[str, Unit]) -> dict[str, str]:
    """The units whose split is already decided."""
    own = dataset.column("split")
    claims: list[set[str | None]] = [{split} if None in own else set() for split in own]
    if earlier is not None:
        was = defaultdict(set)
        for keys, split in zip(_identities(earlier), earlier.column("split"), strict=True):
            for key in keys:
                was[key].add(split)
        for claim, keys in zip(claims, _identities(dataset), strict=True):
            claim.update(*(was[key] for key in keys))

    fitted = dataset.manifest.fitted_on
    frames, was_seen = {*fitted.frames}, fitted.lookup()
    rows = columns(dataset.table, "origin", "population", "subject", "group")
    for claim, (origin, population, subject, group) in zip(claims, rows, strict=True):
        invented = origin == "generated" and dataset.content == "eyes"
        if invented or group in frames or was_seen(population, subject):
            claim.add("train")

    bound = {}
    for name, unit in units.items():
        # Someone who has been on two sides may have been trained on, and is no fair test.
        claimed = set().union(*(claims[row] for row in unit))
        if sides := [split for split in SPLITS if split in claimed]:
            bound[name] = sides[0]
    return bound


def _identities(dataset: Dataset) -> list[list[str]]:
    """What each row can be recognised by in another version."""
    rows = zip(persons(dataset.table), dataset.column("image_sha256"), strict=True)
    return [[*filter(None, keys)] for keys in rows]
