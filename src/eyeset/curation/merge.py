"""Joining datasets without putting anyone on both sides of a split."""

import hashlib
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import WHO, People, columns, persons
from eyeset.datasets.schema import SPLITS
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError, GateError, some
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import DatasetStep
from eyeset.steps.numbering import together
from eyeset.steps.step import Input, Outcome
from eyeset.steps.storing import write_made

# Rows that agree in these are one row, met twice.
_IDENTITY = ("id", "image_sha256", "mask_sha256", "population", "subject", "eye", "split")


class _Part(NamedTuple):
    """What one input gives to the merged dataset."""

    rows: Dataset
    new_ids: dict[str, str]  # of those whose id another input had first

    def sample(self, position: int) -> Sample:
        sample = self.rows[position]
        parent = sample.parent and self.new_ids.get(sample.parent, sample.parent)
        return replace(sample, id=self.new_ids.get(sample.id, sample.id), parent=parent)


class Merge(DatasetStep):
    """Join datasets into one."""

    use = "merge"

    datasets: Annotated[tuple[Path, ...], Input("dataset", "DS")] = Field(
        min_length=2, description="The datasets to join."
    )

    def build(self, folder: Path) -> Outcome:
        parts = [Dataset(path, streamed=True) for path in self.datasets]
        for part in parts[1:]:
            part.holding(f"Merging with {parts[0].path}", parts[0].content)
        _check_column_types(parts)
        _check_people(parts)
        kept, repeats = _without_repeats(parts)
        kept, turns, places = _by_person(kept)

        def make(row: int) -> list[Sample]:
            return [kept[turns[row]].sample(places[row])]

        index, _ = write_made(folder, make, range(len(turns)), self.use)
        declared = {name for part in parts for name in part.declared}
        return self.finish(folder, index, repeats, parts[0].content, declared)


def _check_column_types(parts: list[Dataset]) -> None:
    for first, second in combinations(parts, 2):
        for name in sorted({*first.schema.names} & {*second.schema.names}):
            ours, theirs = first.schema.field(name), second.schema.field(name)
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
    for first, second in combinations([People.of(part.select(*WHO)) for part in parts], 2):
        first.shared_with(second)  # stops where ids are unclear
    rows = {
        split: pa.concat_tables(part.in_splits(split).select("id", *WHO) for part in parts)
        for split in SPLITS
    }
    sides = {split: People.of(table) for split, table in rows.items()}
    for one, other in combinations(SPLITS, 2):
        shared = sides[one].shared_with(sides[other])
        copied = pc.is_in(rows[one]["image_sha256"], rows[other]["image_sha256"])
        shared += [f"image {name}" for name in rows[one]["id"].filter(copied).to_pylist()]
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


def _by_person(parts: list[_Part]) -> tuple[list[_Part], np.ndarray, np.ndarray]:
    """The parts in their new order; and for each merged row, its part and its place there."""
    owners = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
    order = together(
        person or number
        for number, part in enumerate(parts)
        for person in persons(part.rows.select("population", "subject", "group"))
    )
    turns, places, ordered = owners[order], np.empty_like(order), []
    for number, (rows, new_ids) in enumerate(parts):
        own = turns == number
        places[own] = np.arange(len(rows))
        ordered.append(_Part(rows.take(order[own] - (owners < number).sum()), new_ids))
    return ordered, turns, places


def _without_repeats(parts: list[Dataset]) -> tuple[list[_Part], list[Rejection]]:
    """Only rows whose id comes twice need a look: each is a repeat, or gets a new id."""
    ids = [part.select("id")[0] for part in parts]
    uses = pa.chunked_array(
        [chunk for own in ids for chunk in own.chunks], pa.string()
    ).value_counts()
    twice = uses.field("values").filter(pc.greater(uses.field("counts"), 1))
    taken = {
        *uses.field("values").filter(pc.match_substring(uses.field("values"), "+")).to_pylist()
    }
    used: set[str] = set()
    first: dict[bytes, str] = {}
    kept, repeats = [], []
    for number, (part, own) in enumerate(zip(parts, ids, strict=True), 1):
        new_ids, stays = dict[str, str](), np.ones(len(part), bool)
        doubtful = np.flatnonzero(pc.is_in(own, twice))
        identities = columns(part.take(doubtful).select(*_IDENTITY), *_IDENTITY)
        for position, identity in zip(doubtful, identities, strict=True):
            name, key = identity[0], hashlib.sha256(repr(identity).encode()).digest()
            if key in first:
                reason = f"input {number} repeats row {first[key]}, which is kept once"
                repeats.append(Rejection(name, reason, fault=False))
                stays[position] = False
            else:
                while name in used or (name != identity[0] and name in taken):
                    name += f"+{number}"
                used.add(name)
                first[key] = name
            if first[key] != identity[0]:
                new_ids[identity[0]] = first[key]
        kept.append(_Part(part.take(np.flatnonzero(stays)), new_ids))
    return kept, repeats
