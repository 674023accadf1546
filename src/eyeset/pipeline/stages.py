"""What the commands in dvc.yaml do."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from eyeset.curation.suites import starter_suite
from eyeset.datasets.manifest import Manifest, write_json
from eyeset.datasets.staging import check_replaceable
from eyeset.errors import EyesetError, GateError, counted
from eyeset.pipeline import fingerprints
from eyeset.pipeline.entries import (
    PARAMS,
    REPORTS,
    SUITES,
    Entry,
    all_entries,
    entry_for,
    read_sections,
)
from eyeset.pipeline.verbs import DATASET_VERBS
from eyeset.steps.step import Outcome


def checked_entries() -> list[Entry]:
    """Every stage, once all parameters and paths are known to be sound."""
    entries = all_entries(read_sections())
    outputs = [entry.out.resolve() for entry in entries]
    if problems := [problem for entry in entries for problem in _bad_paths(entry, outputs)]:
        raise EyesetError("\n".join(problems))
    return entries


def _bad_paths(entry: Entry, outputs: list[Path]) -> Iterator[str]:
    unlisted = entry.unlisted_inputs()
    # The audit of a dataset always runs before the stages that read that dataset.
    own_audits = [(REPORTS / path.name).resolve() for path in entry.deps()]
    for field, path, kind in entry.step.inputs() if entry.verb != "audit" else ():
        where = f"{PARAMS}: {entry.verb}.{entry.name}.{field}: {path}"
        if not any(map(path.resolve().is_relative_to, outputs)):
            if not path.exists():
                tilde = " DVC does not expand ~, so write the path in full." * str(path).startswith(
                    "~"
                )
                yield f"{where} does not exist.{tilde}"
        elif (field, path, kind) in unlisted and path.resolve() not in own_audits:
            yield (
                f"{where} is built by a stage that DVC would not wait for. "
                "Copy it elsewhere, such as raw/, and name the copy."
            )


def plan() -> Outcome:
    """Check everything before any stage runs, and give new datasets their suites."""
    entries = checked_entries()
    lines = [f"{PARAMS} is sound: {counted(len(entries), 'stage')}."]
    for entry in entries:
        check_replaceable(entry.out, entry.step.makes)
        suite = SUITES / f"{entry.name}.json"
        if entry.verb in DATASET_VERBS and not suite.exists():
            SUITES.mkdir(parents=True, exist_ok=True)
            suite.write_text(starter_suite(entry.name, entry.step.use), encoding="utf-8")
            lines.append(f"Wrote {suite}. Edit it to say what {entry.name} must be.")
    write_json(fingerprints.FILE, fingerprints.fingerprints(entries))
    return Outcome("\n".join(lines))


def run_stage(verb: str, name: str) -> Outcome:
    entry = entry_for(read_sections(), verb, name)
    if verb != "audit":
        for _, path, kind in entry.step.inputs():
            if kind == "dataset" and path in entry.deps():
                _require_passed_audit(path)
    try:
        outcome = entry.step.run(entry.out)
    except EyesetError as error:
        kept = f"\nThe earlier {entry.out} is unchanged." if entry.out.exists() else ""
        raise type(error)(f"{error}{kept}") from None
    return replace(outcome, text=f"{entry.out}: {outcome.text}")


def _require_passed_audit(dataset: Path) -> None:
    """DVC's ordering is not enough: `--single-item` and `--ignore-errors` step round it."""
    report, digest = REPORTS / dataset.name, Manifest.read(dataset, "dataset").digest
    path = report / "verdict.json"
    verdict = json.loads(path.read_bytes()) if path.exists() else {}
    if verdict.get("dataset") != digest:
        raise GateError(f"{dataset} has not been audited as it now is. Run `dvc repro`.")
    if not verdict["passed"]:
        raise GateError(
            f"{dataset} failed its audit, so nothing may use it. See {report}/report.html"
        )
