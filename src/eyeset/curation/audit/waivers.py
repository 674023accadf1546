"""Findings that someone has looked at and accepted."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from eyeset.curation.audit.findings import Check, Evidence, Finding
from eyeset.curation.sheets import read_records
from eyeset.errors import EyesetError, suggest


class Waiver(NamedTuple):
    id: str | None  # None for a finding about the whole dataset
    check: str
    reason: str
    place: str


def read_waivers(path: Path | None) -> list[Waiver]:
    waivers = []
    for place, row in read_records(path, ("id", "check", "reason")) if path else []:
        if not (row["check"] and row["reason"]):
            raise EyesetError(f"{place}: a waiver needs a check and a reason.")
        waivers.append(Waiver(row["id"] or None, row["check"], row["reason"], place))
    return waivers


def waive(checks: Sequence[Check], waivers: Sequence[Waiver]) -> list[Check]:
    """The checks with their waived findings set aside, and one more for waivers left over."""
    if not waivers:
        return list(checks)
    names = {check.name for check in checks}
    for waiver in waivers:
        if waiver.check not in names:
            advice = suggest(waiver.check, names)
            raise EyesetError(f"{waiver.place}: there is no check `{waiver.check}`. {advice}")

    reasons = {(waiver.id, waiver.check): waiver.reason for waiver in waivers}
    used = set()
    for check in (check for check in checks if check.waivable):
        pairs = {(finding.id, finding.evidence.other_id) for finding in check.findings}
        standing = []
        for finding in check.findings:
            other = finding.evidence.other_id
            # A pair that is found from both ends is one finding: a waiver of either covers it.
            mutual = other and not finding.evidence.against and (other, finding.id) in pairs
            ends = [(end, check.name) for end in ((finding.id, other) if mutual else (finding.id,))]
            if covering := [end for end in ends if end in reasons]:
                used.update(covering)
                check.waived.append((finding, reasons[covering[0]]))
            else:
                standing.append(finding)
        check.findings = standing

    unused = [
        Finding(None, Evidence(f"{check} on {name or 'the dataset'} waives nothing ({reason})"))
        for (name, check), reason in reasons.items()
        if (name, check) not in used
    ]
    return [*checks, Check("unused_waiver", "warning", "Every waiver has its finding.", unused)]
