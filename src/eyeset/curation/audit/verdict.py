"""An audit's checks as a verdict: in words, as JSON and as a table."""

from collections.abc import Sequence
from typing import Any

from eyeset.curation.audit.findings import SEVERITIES, Check
from eyeset.curation.audit.measure import Survey
from eyeset.datasets.schema import FINDINGS
from eyeset.errors import counted, some

_STATUSES = ("failed", "flagged", "waived", "passed", "not run")


def gravest_first(checks: Sequence[Check]) -> list[Check]:
    return sorted(checks, key=lambda c: (_STATUSES.index(c.status), SEVERITIES.index(c.severity)))


def passed(checks: Sequence[Check]) -> bool:
    return all(check.status != "failed" for check in checks)


def headline(checks: Sequence[Check], rows: int) -> str:
    """`Passed: 480 rows; 30 checks passed, 2 flagged, 4 not run.`"""
    tally = {status: sum(check.status == status for check in checks) for status in _STATUSES}
    outcomes = ", ".join(f"{count} {status}" for status, count in tally.items() if count)
    verdict = "Passed" if passed(checks) else "Failed"
    return f"{verdict}: {counted(rows, 'row')}, {counted(len(checks), 'check')} ({outcomes})."


def in_words(checks: Sequence[Check], rows: int) -> str:
    lines = [headline(checks, rows)]
    for check in checks:
        if not check.findings:
            continue
        first = check.findings[0]
        which = f"{counted(len(check.ids), 'row')}: {some(check.ids)}" if check.ids else ""
        lines.append(f"  {check.severity:8} {check.name}: {which or first.evidence.detail}")
        if which and check.severity == "error":
            lines.append(f"{'':11}{first.id}: {first.evidence.detail}")
            lines.append(f"{'':11}Try: {check.command}")
    if skipped := [check.name for check in checks if check.not_run]:
        lines.append(f"  not run  {some(dict.fromkeys(skipped), 8)}")
    return "\n".join(lines)


def model_notes(survey: Survey) -> list[str]:
    """What a reader should know came from a model."""
    notes = []
    if located := survey.model_note():
        notes.append(f"{located} Quality and identity rest on that; its masks were not judged.")
    if stored := survey.dataset.column("label_source").count("model"):
        notes.append(f"The masks of {counted(stored, 'row')} are a model's, not ground truth.")
    return notes


def as_facts(checks: Sequence[Check]) -> dict[str, Any]:
    return {
        "passed": passed(checks),
        **{
            f"{severity}s": sum(len(c.findings) for c in checks if c.severity == severity)
            for severity in ("error", "warning")
        },
        "checks": [
            {
                "check": check.name,
                "status": check.status,
                "severity": check.severity,
                "description": check.description,
                "findings": len(check.findings),
                "waived": len(check.waived),
                "rows_judged": check.rows,
                "reason": check.not_run,
            }
            for check in checks
        ],
    }


def records(checks: Sequence[Check]) -> list[dict[str, Any]]:
    """One row a finding. A waived one stays, with the severity `waived`."""
    rows = []
    for check in checks:
        kept = [(finding, check.severity, "") for finding in check.findings]
        waived = [(finding, "waived", f" (waived: {why})") for finding, why in check.waived]
        for (name, evidence), severity, note in (*kept, *waived):
            cells = name, check.name, severity, evidence.other_id, evidence.detail + note
            rows.append(dict(zip(FINDINGS.names, cells, strict=True), against=evidence.against))
    return rows
