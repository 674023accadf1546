"""What the commands in dvc.yaml do."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from eyeset.curation.suites import is_another_steps, starter_suite
from eyeset.datasets.disk import write_whole
from eyeset.datasets.manifest import Manifest, json_bytes
from eyeset.datasets.staging import check_replaceable, recover
from eyeset.errors import EyesetError, GateError, counted, some
from eyeset.pipeline import fingerprints, withdrawals
from eyeset.pipeline.entries import (
    PARAMS,
    REPORTS,
    SUITES,
    Entry,
    all_entries,
    entry_for,
    read_sections,
)
from eyeset.pipeline.verbs import DATASET_VERBS, MENDERS
from eyeset.steps.step import Outcome
from eyeset.steps.withholding import WITHDRAWN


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
        recover(entry.out)
        check_replaceable(entry.out, entry.step.makes)
        suite = SUITES / f"{entry.name}.json"
        if entry.verb in DATASET_VERBS and (
            not suite.exists()
            or is_another_steps(suite.read_text("utf-8", "replace"), entry.name, entry.step.use)
        ):
            write_whole(suite, starter_suite(entry.name, entry.step.use).encode())
            lines.append(f"Wrote {suite}. Edit it to say what {entry.name} must be.")
    write_whole(fingerprints.FILE, json_bytes(fingerprints.fingerprints(entries)))
    return Outcome("\n".join(lines))


def run_stage(verb: str, name: str) -> Outcome:
    entry, withdrawn = entry_for(read_sections(), verb, name), withdrawals.everyone()
    if verb != "audit":
        for _, path, kind in entry.step.inputs():
            if kind and path in entry.deps():
                withdrawals.require_consent(path, withdrawn)
                if kind == "dataset":
                    require_audit(path, passed=not entry.mends)
    setting = WITHDRAWN.set((withdrawn, name))
    try:
        outcome = entry.step.run(entry.out)
    except EyesetError as error:
        kept = f"\nThe earlier {entry.out} is unchanged." if entry.out.exists() else ""
        raise type(error)(f"{error}{kept}") from None
    finally:
        WITHDRAWN.reset(setting)
    outcome = replace(outcome, text=f"{entry.out}: {outcome.text}")
    return _failed_audit(entry, outcome) if verb == "audit" and not outcome.passed else outcome


def _failed_audit(audit: Entry, outcome: Outcome) -> Outcome:
    """The pipeline goes on only where every stage that reads the dataset is there to mend it."""
    if audit.mended_by:
        going_on = f"Going on, since only {some(audit.mended_by)} reads it, to mend it."
        return replace(outcome, text=f"{outcome.text}\n{going_on}", passed=True)
    advice = (
        f"To mend it in the pipeline, let only an entry with `mends: true` ({', '.join(MENDERS)}) "
        f"read {audit.name}."
    )
    return replace(outcome, text=f"{outcome.text}\n{advice}")


def require_audit(dataset: Path, passed: bool = True) -> None:
    """DVC's ordering is not enough: `--single-item` and `--ignore-errors` step round it."""
    report, digest = REPORTS / dataset.name, Manifest.read(dataset, "dataset").digest
    verdict = {}
    if (report / "verdict.json").exists():
        path = Manifest.read(report, "report").verified(report, "verdict.json")
        verdict = json.loads(path.read_bytes())
    if verdict.get("dataset") != digest:
        raise GateError(f"{dataset} has not been audited as it now is. Run `dvc repro`.")
    if passed and not verdict["passed"]:
        raise GateError(
            f"{dataset} failed its audit, so nothing may use it. See {report}/report.html"
        )
