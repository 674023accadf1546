"""Joining datasets without putting anyone on both sides of a split."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, NamedTuple

import pyarrow as pa
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People, columns, persons
from eyeset.datasets.schema import SPLITS
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError, GateError, some
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import DatasetStep
from eyeset.steps.step import Input, Outcome
from eyeset.steps.storing import write_made

# Rows that agree in these are one row, met twice.
_IDENTITY = ("id", "image_sha256", "mask_sha256", "population", "subject", "eye", "split")


class _Row(NamedTuple):
    part: Dataset
    position: int
    new_ids: dict[str, str]  # of every row of its part

    def sample(self) -> Sample:
        sample = self.part[self.position]
        parent = sample.parent and self.new_ids.get(sample.parent, sample.parent)
        return replace(sample, id=self.new_ids[sample.id], parent=parent)


class Merge(DatasetStep):
    """Join datasets into one."""

    use = "merge"

    datasets: Annotated[tuple[Path, ...], Input("dataset", "DS")] = Field(
        min_length=2, description="The datasets to join."
    )

    def build(self, folder: Path) -> Outcome:
        parts = [Dataset(path) for path in self.datasets]
        for part in parts[1:]:
            part.holding(f"Merging with {parts[0].path}", parts[0].content)
        _check_column_types(parts)
        _check_people(parts)
        rows, repeats = _plan(parts)
        declared = {name for part in parts for name in part.manifest.details["columns"]}
        index, _ = write_made(folder, lambda at: [rows[at].sample()], range(len(rows)), self.use)
        return self.finish(folder, index, repeats, parts[0].content, declared)


def _check_column_types(parts: list[Dataset]) -> None:
    for first, second in combinations(parts, 2):
        for name in sorted({*first.table.column_names} & {*second.table.column_names}):
            ours, theirs = first.table.field(name), second.table.field(name)
            try:
                pa.unify_schemas(
                    [pa.schema([ours]), pa.schema([theirs])], promote_options="permissive"
                )
            except pa.ArrowException:
                raise EyesetError(
                    f"Column `{name}` is {ours.type} in {first.path} but {theirs.type} in "
                    f"{second.path}. Give it one type, or two names, and ingest again."
                ) from None


def _check_people(parts: list[Dataset]) -> None:
    for first, second in combinations(parts, 2):
        People.of(first.table).shared_with(People.of(second.table))  # stops where ids are unclear
    sides = {
        split: People.union(People.of(part.in_splits(split).table) for part in parts)
        for split in SPLITS
    }
    images = {
        split: {
            digest: name
            for part in parts
            for name, digest in columns(part.in_splits(split).table, "id", "image_sha256")
        }
        for split in SPLITS
    }
    for one, other in combinations(SPLITS, 2):
        shared = sides[one].shared_with(sides[other])
        shared += [f"image {name}" for key, name in images[one].items() if key in images[other]]
        if shared:
            raise GateError(
                f"The merged dataset would have {some(shared)} in both {one} and {other}. "
                "Drop one side with `eyeset select`, or take both from one split dataset."
            )
    for part in parts:
        if shared := sides["test"].shared_with(part.manifest.fitted_on):
            raise GateError(
                f"{part.path} comes from a generator that was fitted on {some(shared)}, "
                "who would be in the merged test split. Fit it on the training split alone."
            )


def _plan(parts: list[Dataset]) -> tuple[list[_Row], list[Rejection]]:
    """Every row under its new id, each person's rows together; and the rows that were repeats."""
    taken = {name for part in parts for name in part.column("id")}
    used: set[str] = set()
    kept: dict[tuple[str, ...], str] = {}
    by_person: dict[str | int, list[_Row]] = defaultdict(list)
    repeats = []
    for number, part in enumerate(parts):
        new_ids: dict[str, str] = {}
        identities = zip(columns(part.table, *_IDENTITY), persons(part.table), strict=True)
        for position, (identity, person) in enumerate(identities):
            name = identity[0]
            if identity in kept:
                reason = f"input {number + 1} repeats row {kept[identity]}, which is kept once"
                repeats.append(Rejection(name, reason, fault=False))
            else:
                while name in (taken if identity[0] in used else ()):
                    name += f"+{number + 1}"
                taken.add(name)
                used.add(name)
                kept[identity] = name
                by_person[person or number].append(_Row(part, position, new_ids))
            new_ids[identity[0]] = kept[identity]
    return [row for rows in by_person.values() for row in rows], repeats
