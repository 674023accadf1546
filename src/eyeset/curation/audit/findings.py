"""What an audit finds, and how each of its checks came out."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Evidence(NamedTuple):
    """Why a row stands out, and the row that shows it."""

    detail: str
    other_id: str | None = None
    against: bool = False  # the other row is in the dataset that was searched


class Finding(NamedTuple):
    id: str | None  # None where it is about the whole dataset
    evidence: Evidence


@dataclass
class Check:
    """One rule, and what came of it."""

    name: str
    severity: Severity
    description: str
    findings: list[Finding] = field(default_factory=list)
    not_run: str | None = None  # the reason
    rows: int | None = None  # how many it could judge
    remedy: str | None = None
    column: str | None = None
    bounds: tuple[float, ...] = ()
    waivable: bool = True
    waived: list[tuple[Finding, str]] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.not_run:
            return "not run"
        if self.findings:
            return "failed" if self.severity == "error" else "flagged"
        return "waived" if self.waived else "passed"

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(f.id for f in self.findings if f.id is not None))

    @property
    def command(self) -> str | None:
        """What deals with the findings."""
        dropping = f"eyeset select DS --report REPORT --drop {self.name} --out NEW"
        return self.remedy or (dropping if self.ids else None)
