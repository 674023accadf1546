"""Keeping some rows, and recording why the others went."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import pyarrow as pa
from pydantic import Field, model_validator

from eyeset.datasets.dataset import Dataset, read_table
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.people import columns
from eyeset.datasets.sql import rows_where
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError, counted, suggest
from eyeset.eye.linking import components
from eyeset.steps.kinds import Derive
from eyeset.steps.step import Input, Outcome


class Select(Derive):
    """Keep some rows, by an SQL condition or by an audit's findings.

    Every row that goes is in rejected.parquet, with the reason.
    """

    use = "select"

    where: str | None = Field(
        None, min_length=1, description="Keep the rows that meet this SQL condition."
    )
    report: Annotated[Path | None, Input("report")] = Field(
        None,
        description="An audit of this dataset. Its `measured_` columns can be used in --where.",
    )
    drop: tuple[str, ...] = Field(
        (), description="Drop the rows that this check found. Of each set of copies, one stays."
    )
    keep: tuple[str, ...] = Field((), description="Keep only the rows that this check found.")
    reason: str | None = Field(None, description="Why, in your words; recorded with each row.")

    @model_validator(mode="after")
    def _says_which_rows(self) -> Self:
        if not (self.where or self.drop or self.keep):
            raise ValueError("say which rows, with `where`, `drop` or `keep`")
        if (self.drop or self.keep) and not self.report:
            raise ValueError("`drop` and `keep` need `report`, the folder that an audit wrote")
        return self

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset)
        ids = dataset.column("id")
        reasons = self._reasons(dataset, _Audited(self.report, dataset) if self.report else None)
        kept = dataset.take([row for row, name in enumerate(ids) if name not in reasons])
        own = f"{self.reason}: " if self.reason else ""
        gone = [Rejection(name, own + reasons[name], False) for name in ids if name in reasons]
        outcome = self.write_from(folder, kept, lambda row: [kept[row]], gone)
        every = ": all" if gone and not kept else ""
        text = f"{outcome.text} Dropped {counted(len(gone), 'row')}{every}."
        return replace(outcome, text=text)

    def _reasons(self, dataset: Dataset, audit: "_Audited | None") -> dict[str, str]:
        """Why each row goes, by id."""
        ids, reasons = dataset.column("id"), dict[str, str]()
        if self.where:
            table = audit.with_measures() if audit else dataset.table
            met = {ids[row] for row in rows_where(table, self.where)}
            reasons |= {name: f"does not meet {self.where}" for name in ids if name not in met}
        if audit is None:
            return reasons
        if self.keep:
            found = {finding["id"] for check in self.keep for finding in audit.findings(check)}
            why = f"was not found by {' or '.join(self.keep)}"
            reasons = {name: why for name in ids if name not in found} | reasons
        # Copies go last, so that the one that stays is not one that goes for another reason.
        for check in sorted(self.drop, key=lambda check: check == "duplicate"):
            findings = audit.findings(check)
            spared = _one_of_each(findings, dataset, reasons) if check == "duplicate" else set()
            dropped = {
                f["id"]: f"{check}: {f['detail']}" for f in findings if f["id"] not in spared
            }
            reasons = _with_descendants(dropped, dataset) | reasons
        return reasons


class _Audited:
    """The report of an audit of exactly this dataset."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self._folder, self._dataset = folder, dataset
        self._manifest = Manifest.read(folder, "report")
        if self._manifest.details.get("dataset") != dataset.manifest.digest:
            raise EyesetError(f"{folder} is not an audit of {dataset.path} as it now is.")

    def findings(self, check: str) -> list[dict[str, Any]]:
        report = json.loads(self._manifest.verified(self._folder, "report.json").read_bytes())
        entries = [entry for entry in report["checks"] if entry["check"] == check]
        if not entries:
            advice = suggest(check, {entry["check"] for entry in report["checks"]})
            raise EyesetError(f"The audit has no check `{check}`. {advice}")
        if all(entry["reason"] for entry in entries):
            raise EyesetError(f"The check `{check}` was not run: {entries[0]['reason']}.")
        return [
            finding
            for finding in report["findings"]
            if finding["check"] == check and finding["id"] and finding["severity"] != "waived"
        ]

    def with_measures(self) -> pa.Table:
        table = self._dataset.table
        measures = read_table(self._manifest.verified(self._folder, "measures.parquet"))
        for name in sorted({*measures.column_names} - {*table.column_names}):
            table = table.append_column(name, measures[name])
        return table


def _one_of_each(findings: list[dict[str, Any]], dataset: Dataset, gone: Iterable[str]) -> set[str]:
    """From each set of copies, the one with a mask and the most pixels; else the first.

    None is spared of a photograph that the searched dataset has.
    """
    rows = list(columns(dataset.table, "id", "mask_sha256", "width", "height"))
    position = {name: row for row, (name, *_) in enumerate(rows)}
    pairs = [(position[f["id"]], position[f["other_id"]]) for f in findings if not f["against"]]
    leaders = components(len(rows), pairs)
    settled = {leaders[position[f["id"]]] for f in findings if f["against"]}
    spared, gone = set(), {*gone}
    for name, *_ in sorted(rows, key=lambda row: (row[1] is None, -row[2] * row[3])):
        if name not in gone and (leader := leaders[position[name]]) not in settled:
            settled.add(leader)
            spared.add(name)
    return spared


def _with_descendants(dropped: dict[str, str], dataset: Dataset) -> dict[str, str]:
    """A row that was made from a faulty one has its fault."""
    family = list(columns(dataset.table, "id", "parent"))
    while children := {n: p for n, p in family if p in dropped and n not in dropped}:
        dropped = dropped | {n: f"was made from {p}, which is dropped" for n, p in children.items()}
    return dropped
