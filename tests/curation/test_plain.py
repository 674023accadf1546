import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from eyeset.curation.audit import engine
from eyeset.curation.audit.plain import judged

BOUNDS = [{"min_value": 1}, {"max_value": 1.5}, {"min_value": 1, "max_value": 2}, {"max_value": 9}]
PLAIN = [
    *(
        (f"expect_column_{what}_to_be_between", {"column": "number", **bounds})
        for what in ("values", "max", "median")
        for bounds in BOUNDS
    ),
    ("expect_column_values_to_be_in_set", {"column": "text", "value_set": ["a", "b"]}),
    ("expect_column_values_to_be_unique", {"column": "id"}),
    *(
        ("expect_column_values_to_not_be_null", {"column": name})
        for name in ("number", "text", "id")
    ),
]


def table(seed):
    rng = np.random.default_rng(seed)
    numbers, texts = [None, np.nan, -1.0, 0.5, 1.0, 1.5, 2.0, 3.0], [None, "a", "b", "A", ""]
    return pa.table(
        {
            "id": [*"uvwxyz", "t"],
            "number": [1.5 - seed / 4, *(numbers[n] for n in rng.integers(8, size=6))],
            "text": ["a", *(texts[n] for n in rng.integers(5, size=6))],
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_plain_expectations_are_judged_as_the_library_judges_them(seed):
    theirs = engine.validate(table(seed), [engine.expectation(*rule) for rule in PLAIN])
    assert [judged(*rule, table(seed)) for rule in PLAIN] == theirs


@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"min_value": 2, "max_value": 1},
        {"min_value": "1"},
        {"min_value": True},
        {"min_value": 1, "mostly": 0.5},
        {"min_value": 1, "strict_min": True},
        {"min_value": 1, "column": "text"},
        {"min_value": 1, "column": "absent"},
        {"min_value": 1, "column": ["number"]},
    ],
)
def test_anything_else_is_left_to_the_library(terms):
    kwargs = {"column": "number", **terms}
    assert judged("expect_column_values_to_be_between", kwargs, table(0)) is None


def test_the_default_suite_does_not_wait_for_the_library(infrared):
    script = (
        "import sys; from eyeset.curation.audit import Audit; Audit(dataset=sys.argv[1]).run();"
        "assert 'great_expectations' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, infrared.path], check=True)
