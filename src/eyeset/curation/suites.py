"""The first suite of a dataset: what the step that made it promises. Users edit it from there."""

import json
from typing import Any


def _promise(kind: str, description: str, check: str, **kwargs: Any) -> dict[str, Any]:
    severity = kwargs.pop("severity", "critical")
    return {
        "type": f"expect_{kind}",
        "kwargs": kwargs,
        "severity": severity,
        "description": description,
        "meta": {"check": check},
    }


def _filled(column: str, description: str, **more: Any) -> dict[str, Any]:
    check = f"has_{column.removesuffix('_sha256')}"
    return _promise("column_values_to_not_be_null", description, check, column=column, **more)


def _origin(origin: str) -> dict[str, Any]:
    words = f"Every row is {origin}."
    return _promise(
        "column_values_to_be_in_set", words, "origin", column="origin", value_set=[origin]
    )


_ROWS = _promise("table_row_count_to_be_between", "There are rows.", "row_count", min_value=1)
_SUBJECT = _filled("subject", "Every row names its subject.")
_MASK = _filled("mask_sha256", "Every row has a mask.")
_NO_SPECKS = _promise(
    "column_values_to_be_between",
    "Repair leaves no specks.",
    "specks",
    column="measured_specks",
    max_value=0,
    severity="warning",
)

_PROMISES = {
    "render": [_origin("rendered"), _SUBJECT, _MASK],
    "masks": [_MASK],
    "ingest": [_SUBJECT],
    "repair": [_filled("repair_status", "Every row says what repair did."), _NO_SPECKS],
    "synthesize": [_origin("generated"), _MASK],
    "hallucinate": [_filled("parent", "Every strip names the probe that it was made from.")],
}


def is_another_steps(text: str, name: str, use: str) -> bool:
    """Whether a suite is, unedited, the first one of a step that once had this name."""
    return text in {starter_suite(name, other) for other in _PROMISES} - {starter_suite(name, use)}


def starter_suite(name: str, use: str) -> str:
    """Great Expectations JSON for the dataset `name`, made by the step `use`."""
    suite = {
        "name": name,
        "notes": "This dataset's own promises. One that repeats a `meta.check` of "
        "every-dataset.json replaces it.",
        "expectations": [_ROWS, *_PROMISES.get(use, [])],
    }
    return json.dumps(suite, indent=2, ensure_ascii=False) + "\n"
