"""The report as one HTML file that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from eyeset.curation.audit import verdict
from eyeset.curation.audit.charts import balance, histograms
from eyeset.curation.audit.findings import Check, Finding
from eyeset.curation.audit.measure import Survey
from eyeset.curation.audit.thumbnails import Thumbnails
from eyeset.datasets.summary import summarise
from eyeset.steps.page import rendered

_TEMPLATE = Path(__file__).with_name("report.html")
_PICTURED, _LISTED = 24, 100  # findings of each check
_LISTED_IN_ALL = 1000  # with the thumbnails' own limit, this keeps any report under 10 MB


class Card(NamedTuple):
    finding: Finding
    pictures: list[tuple[str, str]]  # caption and data URL


def page(checks: Sequence[Check], survey: Survey, measures: pa.Table, images: bool) -> str:
    thumbnails = Thumbnails(survey, images)
    open_checks = [check for check in checks if check.findings][:_LISTED_IN_ALL]
    listed = min(_LISTED, _LISTED_IN_ALL // max(len(open_checks), 1))
    sections = [_section(check, thumbnails, listed) for check in open_checks]
    manifest = survey.dataset.manifest
    return rendered(
        _TEMPLATE,
        passed=verdict.passed(checks),
        headline=verdict.headline(checks, len(survey.dataset)),
        summary=summarise(manifest.counts),
        model_notes=verdict.model_notes(survey),
        manifest=manifest,
        against=survey.against and survey.against.dataset.manifest,
        pictured=thumbnails.used > 0,
        checks=checks,
        sections=sections,
        waivers=[(check, *waived) for check in checks for waived in check.waived],
        balance=balance(survey.dataset.table, measures),
        histograms=histograms(checks, survey.dataset.table, measures),
    )


def _section(check: Check, thumbnails: Thumbnails, listed: int) -> dict[str, Any]:
    distinct: dict[object, Finding] = {}
    for finding in check.findings:  # a pair is found from both ends, and shown once
        _, other, against = finding.evidence
        pair = frozenset((finding.id, other)) if other and not against else finding
        distinct.setdefault(pair, finding)
    shown = list(distinct.values())[:listed]
    cards = [Card(finding, thumbnails.of(finding)) for finding in shown[:_PICTURED]]
    return {
        "check": check,
        "cards": [card for card in cards if card.pictures],
        "rest": [card.finding for card in cards if not card.pictures] + shown[_PICTURED:],
        "unlisted": len(distinct) - len(shown),
    }
