"""A dataset's counts in words."""

from collections.abc import Mapping
from typing import Any

from eyeset.datasets.people import NOT_DISJOINT
from eyeset.datasets.schema import SPLITS
from eyeset.errors import counted


def summarise(counts: Mapping[str, Any]) -> str:
    """`480 rows (480 rendered) of 40 subjects, 480 with masks; train 336, val 48, test 96.`"""
    text = counted(counts["rows"], "row")
    if counts["origins"]:
        text += f" ({', '.join(f'{n:,} {origin}' for origin, n in counts['origins'].items())})"
    if counts["subjects"]:
        text += f" of {counted(counts['subjects'], 'subject')}"
    text += f", {counts['masks']:,} with masks"
    if splits := [f"{s} {counts['splits'][s]:,}" for s in SPLITS if s in counts["splits"]]:
        text += f"; {', '.join(splits)}"
    return text + ("." if counts["subject_disjoint"] else f" ({NOT_DISJOINT}).")
