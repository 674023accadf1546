"""Taking corrected masks and metadata back in."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from eyeset.curation import corrections as given
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import Index
from eyeset.datasets.people import records
from eyeset.datasets.schema import INDEX, SPLITS
from eyeset.errors import EyesetError, GateError, counted, some
from eyeset.eye.regions import drawn_regions, known_regions
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Derive
from eyeset.steps.numbering import together
from eyeset.steps.step import Input, Outcome

Changes = dict[str, dict[str, Any]]  # by id, then by column


class _Row(NamedTuple):
    old: dict[str, Any]
    new: dict[str, Any]


class Patch(Derive):
    """Take in corrected masks and metadata. The column `patched` says what changed in each row."""

    use = "patch"

    masks: Annotated[Path | None, Input()] = Field(
        None, description="Folder of corrected masks, each named by its id."
    )
    palette: str | None = Field(
        None, description="What the masks' values or colours mean, such as 1=iris,2=pupil."
    )
    metadata: Annotated[Path | None, Input()] = Field(
        None,
        description="Table with `id` and the columns to correct. Empty cells change nothing.",
    )
    corrections: Annotated[Path | None, Input("dataset")] = Field(
        None, description="An ingested dataset of corrected rows, whose masks and identities count."
    )

    @model_validator(mode="after")
    def _has_corrections(self) -> Self:
        if not (self.masks or self.metadata or self.corrections):
            raise ValueError("give `masks`, `metadata` or `corrections`")
        return self

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset, streamed=True)
        files = given.mask_files(self.masks, set(dataset.column("id"))) if self.masks else {}
        regions = dataset.manifest.counts["regions"]
        encoding = given.mask_encoding(files.values(), regions, self.palette)
        corrected = Dataset(self.corrections) if self.corrections else dataset.take([])
        counterparts = given.counterparts(corrected, dataset) if corrected else {}
        changes: Changes = defaultdict(dict)
        for name, row in counterparts.items():
            # Ingest deals splits of its own, so that column is no correction.
            stated = (
                (c, corrected.table[c][row].as_py()) for c in given.CORRECTABLE if c != "split"
            )
            changes[name] = {column: value for column, value in stated if value is not None}
        if self.metadata:
            for name, values in given.table_changes(self.metadata, dataset).items():
                changes[name] |= values
        ordered = dataset.take(_settle(dataset, changes))

        def make(position: int) -> list[Sample]:
            sample, mask = ordered[position], None
            if sample.id in files:
                mask = given.read_mask(files[sample.id], encoding)
            elif sample.id in counterparts:
                mask = corrected[counterparts[sample.id]].mask
            return [_patched(sample, mask, changes.get(sample.id, {}), dataset)]

        return self.write_from(folder, ordered, make)

    def remark(self, index: Index) -> str:
        patched = index["id"].filter(index["patched"].is_valid()).to_pylist() if len(index) else []
        stale = len(set(patched).intersection(index["parent"].unique().to_pylist()))
        again = f" Make the rows derived from {stale:,} of them again." if stale else ""
        return (
            f"Patched {counted(len(patched), 'row')}{': ' * bool(patched)}{some(patched)}.{again}"
        )


def _patched(
    sample: Sample, mask: np.ndarray | None, values: dict[str, Any], dataset: Dataset
) -> Sample:
    fields = {c: v for c, v in values.items() if c in INDEX.names and v != getattr(sample, c)}
    extra = {c: v for c, v in values.items() if c not in INDEX.names and v != sample.extra.get(c)}
    changed = sorted({*fields, *extra} - {"group"})
    if mask is not None and (sample.mask is None or not np.array_equal(mask, sample.mask)):
        if mask.shape[::-1] != sample.size:
            raise EyesetError(
                f"The corrected mask of {sample.id} is {mask.shape[1]}x{mask.shape[0]}, but its "
                f"image is {sample.size[0]}x{sample.size[1]}. Export the mask at the image's size."
            )
        labelled = sample.regions or dataset.manifest.counts["regions"] or drawn_regions(mask)
        regions = known_regions(mask, labelled)
        sample = replace(sample.with_mask(mask), regions=regions, label_source="provided")
        changed.append("mask")
    return replace(sample, **fields).noting(**extra, patched=", ".join(changed) or None)


def _settle(dataset: Dataset, changes: Changes) -> np.ndarray:
    """Add what follows from the changes. Returns the rows, with each person's together.

    A derived row follows its parent, and a row that joins a subject joins that subject's split.
    """
    table = dataset.select("id", "parent", "population", "group", *given.CORRECTABLE)

    def rows() -> Iterator[tuple[Hashable, _Row]]:
        for position, old in enumerate(records(table)):
            if inherited := {c: v for c, v in changes.get(old["parent"], {}).items() if c in old}:
                changes[old["id"]] = inherited | changes[old["id"]]
            new = old | changes.get(old["id"], {})
            named = new["subject"] and (new["population"], new["subject"])
            yield named or new["group"] or position, _Row(old, new)

    order = together(person for person, _ in rows())
    members: dict[Hashable, list[_Row]] = {who: [] for who, row in rows() if row.new != row.old}
    for person, row in rows() if members else ():
        if person in members:
            members[person].append(row)
    for person_rows in members.values():
        _join_one_split(person_rows, changes)
    return order


def _join_one_split(rows: list[_Row], changes: Changes) -> None:
    stayed = [row for row in rows if row.new["subject"] == row.old["subject"]]
    # With nobody to join, the rows go where the least is lost if they were trained on.
    sides = [row.new["split"] for row in stayed or rows]
    home = next((split for split in SPLITS if split in sides), None)
    for row in rows:
        if row.new["subject"] != row.old["subject"]:
            changes[row.old["id"]] = {"split": home, "group": None} | changes[row.old["id"]]
    was = {row.old["split"] for row in stayed} - {None}
    now = {(row.old | changes.get(row.old["id"], {}))["split"] for row in rows} - {None}
    if len(now) > max(len(was), 1):
        raise GateError(
            f"The corrections would put the person of {rows[0].old['id']} in "
            f"{' and '.join(sorted(now))}. Move all of their rows, or use `eyeset split`."
        )
