"""Reading Great Expectations suites as rules, and laying one suite over another."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from eyeset.curation.audit.findings import Check, Evidence, Finding, Severity
from eyeset.datasets.starter import starter_file
from eyeset.errors import EyesetError, suggest

DEFAULT_SUITE = "curation/suites/every-dataset.json"

_SEVERITIES: dict[str, Severity] = {
    "critical": "error",
    "error": "error",
    "warning": "warning",
    "info": "info",
}
_COLUMN_ARGUMENTS = ("column", "column_A", "column_B", "column_list")


class Meta(BaseModel):
    """What eyeset reads from an expectation's `meta`. The rest is the user's."""

    check: str | None = None
    severity: str | None = None
    allow_nulls: bool = False
    remedy: str | None = None


class Rule(BaseModel):
    """One expectation, as Great Expectations writes it."""

    model_config = ConfigDict(extra="forbid")

    type: str
    kwargs: dict[str, Any] = {}
    meta: Meta = Meta()
    severity: str = "critical"
    description: str | None = None
    notes: Any = None
    id: Any = None
    rendered_content: Any = None

    @property
    def columns(self) -> list[str]:
        named = (self.kwargs.get(argument, []) for argument in _COLUMN_ARGUMENTS)
        return [str(c) for some in named for c in (some if isinstance(some, list) else [some])]

    @property
    def name(self) -> str:
        return self.meta.check or ".".join([*self.columns, self.type.removeprefix("expect_")])

    @property
    def level(self) -> Severity:
        word = (self.meta.severity or self.severity).lower()
        if word not in _SEVERITIES:
            raise EyesetError(f"`{word}` is not a severity. {suggest(word, _SEVERITIES)}")
        return _SEVERITIES[word]

    @property
    def terms(self) -> str:
        """What it asks for, in short: `min_value 0.2, max_value 0.7`."""
        unsaid = (*_COLUMN_ARGUMENTS, "row_condition", "condition_parser", "result_format")
        asked = [f"{key} {value}" for key, value in self.kwargs.items() if key not in unsaid]
        return ", ".join(asked) or self.type.removeprefix("expect_").replace("_", " ")


def read_suites(paths: Sequence[Path]) -> tuple[list[Rule], list[Check]]:
    """The rules in force, and a failed check for each suite or rule that cannot be used."""
    rules: list[Rule] = []
    faults = []
    for path in paths or [starter_file(DEFAULT_SUITE)]:
        entries = _entries(path)
        faults += [] if entries else ["A suite has no expectations, so it would pass anything."]
        later = []
        for number, entry in enumerate(entries, 1):
            try:
                later.append(_rule(entry))
            except EyesetError as error:
                faults.append(f"Expectation {number}: {error}")
        replaced = {rule.meta.check for rule in later} - {None}
        rules = [rule for rule in rules if rule.meta.check not in replaced] + later
    findings = [Finding(None, Evidence(fault)) for fault in faults]
    readable = Check("suite", "error", "Every suite has rules that can be read.", findings)
    return rules, [replace(readable, waivable=False), *_left_out(rules)]


def _left_out(rules: Sequence[Rule]) -> list[Check]:
    """The default suite's checks that these rules lack, so that none is taken to have passed."""
    named = {rule.name for rule in rules}
    usual = []
    for entry in _entries(starter_file(DEFAULT_SUITE)):
        with suppress(EyesetError):  # where it is in use, its faults are already reported
            usual.append(_rule(entry))
    return [
        Check(
            rule.name, rule.level, rule.description or "", not_run="the suite does not ask for it"
        )
        for rule in usual
        if rule.name not in named
    ]


def _entries(path: Path) -> list[Any]:
    if not path.is_file():
        raise EyesetError(f"The suite {path} {'is a folder' if path.exists() else 'is missing'}.")
    try:
        suite = json.loads(path.read_bytes())
    except ValueError as error:
        raise EyesetError(f"The suite {path} is not JSON: {error}.") from None
    if not isinstance(suite, dict) or not isinstance(suite.get("expectations"), list):
        raise EyesetError(f"{path} is not a Great Expectations suite: it lists no `expectations`.")
    return suite["expectations"]


def _rule(entry: Any) -> Rule:
    if not isinstance(entry, dict):
        raise EyesetError("it is not a JSON object.")
    # Great Expectations wrote `expectation_type` before its version 1.
    given = {k.removeprefix("expectation_"): v for k, v in entry.items() if v is not None}
    try:
        rule = Rule.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise EyesetError(f"`{where}` is no key. {suggest(where, Rule.model_fields)}") from None
        raise EyesetError(f"`{where}`: {first['msg']}.") from None
    _ = rule.level
    return rule
