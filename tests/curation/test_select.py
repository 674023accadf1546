from dataclasses import replace

import numpy as np
import pytest

import eyeset
from eyeset.curation import faults


@pytest.fixture
def audited(audit, eyes):
    rng = np.random.default_rng(0)
    soft = faults.blurred(eyes[1], rng)
    smaller = replace(faults.resized(eyes[0], np.random.default_rng(3)), id="small")
    assert smaller.size < eyes[0].size
    child = replace(eyes[3], id="child", parent=soft.id)
    return audit([smaller, eyes[0], soft, child, eyes[2]])


@pytest.fixture
def select(cli, audited, fresh):
    def run(*options):
        result = cli(
            "select",
            audited.dataset.path,
            "--report",
            audited.out,
            *options,
            "--out",
            out := fresh(),
        )
        return eyeset.open(out) if result.status == 0 else result

    return run


def test_dropping_by_finding_keeps_the_best_copy_and_records_why(select, eyes):
    kept = select("--drop", "duplicate", "--drop", "blur", "--reason", "For release")
    assert kept.column("id") == [eyes[0].id, eyes[2].id]
    reasons = kept.rejected.set_index("source").reason
    assert reasons["small"].startswith("For release: duplicate: a copy (resized)")
    assert "blur" in reasons[eyes[1].id] and eyes[1].id in reasons["child"]


def test_the_copy_that_stays_is_not_one_that_goes_anyway(select, eyes):
    kept = select("--drop", "duplicate", "--where", f"id != '{eyes[0].id}'")
    assert "small" in kept.column("id")


def test_keeping_by_finding_or_by_a_measure(select, eyes):
    assert select("--keep", "blur").column("id") == [eyes[1].id]
    sharp = select("--where", "measured_blur < 31")
    assert list(sharp.rejected.itertuples(False, None)) == [
        (eyes[1].id, "does not meet measured_blur < 31")
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--drop", "blurr"), "Did you mean `blur`"),
        (("--drop", "drift"), "not run"),
        ((), "which rows"),
    ],
)
def test_a_choice_that_cannot_be_made_is_refused(select, options, words):
    result = select(*options)
    assert result.status == 2 and words in result.err


def test_the_report_must_be_of_this_dataset(cli, audited, infrared, fresh):
    result = cli(
        "select", infrared.path, "--report", audited.out, "--drop", "blur", "--out", fresh()
    )
    assert "is not an audit of" in result.err


def test_every_row_that_the_searched_dataset_has_is_dropped(cli, audit, eyes, stored, fresh):
    result = audit(eyes[:3], against=stored(eyes[:2]).path)
    cli(
        "select",
        result.dataset.path,
        "--report",
        result.out,
        "--drop",
        "duplicate",
        "--out",
        out := fresh(),
    )
    assert eyeset.open(out).column("id") == [eyes[2].id]
