"""None of the ways in which Great Expectations passes silently is a way to pass an audit."""

import json
from dataclasses import replace

import pytest

import eyeset
from eyeset import EyesetError
from eyeset.curation.audit import Audit
from eyeset.curation.select import Select
from eyeset.curation.suites import starter_suite


def expect(kind, meta=None, severity="critical", **kwargs):
    return {"type": f"expect_{kind}", "kwargs": kwargs, "meta": meta or {}, "severity": severity}


def between(column, meta=None, **kwargs):
    return expect(
        "column_values_to_be_between", {"check": "mine", **(meta or {})}, column=column, **kwargs
    )


@pytest.fixture
def aged(eyes):
    ages = (30, 200, None, 40)
    return [eye.noting(age=age) for eye, age in zip(eyes, ages, strict=False)]


def test_a_plain_suite_fails_by_row(audit, aged):
    plain = {
        "type": "expect_column_values_to_be_between",
        "kwargs": {"column": "age", "max_value": 120},
    }
    result = audit(aged, [plain])
    assert not result.passed
    assert set(result.findings.id) == {aged[1].id, aged[2].id}
    assert result.checks["blur"]["status"] == "not run"
    assert aged[1].id in result.text and "age is 200" in result.text
    verdict = json.loads((result.out / "verdict.json").read_text())
    assert verdict == {"dataset": result.dataset.manifest.digest, "passed": False}


def test_a_suite_that_the_library_wrote_is_read(audit, aged):
    import great_expectations as gx
    from great_expectations.expectations.row_conditions import Column

    rule = gx.expectations.ExpectColumnValuesToBeBetween(
        column="age", max_value=35, row_condition=Column("age") < 100
    )
    suite = gx.ExpectationSuite("mine", [rule]).to_json_dict()["expectations"]
    assert set(audit(aged, suite).findings.id) == {aged[3].id}


@pytest.mark.parametrize(
    "rule",
    [
        between("age", {"allow_nulls": True}, min_value=1),
        between("age", min_value=1, severity="warning"),
        between("age", min_value=1, row_condition="session == '1'", condition_parser="pandas"),
    ],
)
def test_nulls_pass_only_where_the_suite_says_so(audit, aged, rule):
    assert audit(aged, [rule]).checks["mine"]["status"] == "passed"


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ([], "no expectations"),
        (
            [expect("column_values_to_be_betwen", column="age")],
            "`expect_column_values_to_be_between`",
        ),
        ([between("age", max_valeu=3, severity="warning")], "Did you mean `max_value`"),
        ([between("dilatoin", max_value=1)], "Did you mean `dilation`"),
        ([between("blur", max_value=1)], "Did you mean `measured_blur`"),
        ([between("age", max_value=300, severity="warnign")], "Did you mean `warning`"),
        ([{"type": "expect_column_to_exist", "kwarg": {}}], "Did you mean `kwargs`"),
        ([between("age")], "cannot be used"),
        ([between("sensor", max_value=1)], "could not be evaluated"),
        ([expect("column_to_exist", column="occupation")], "never had"),
        ([expect("table_row_count_to_be_between", min_value=5)], "found 4"),
    ],
)
def test_a_suite_that_cannot_hold_fails_and_says_why(audit, aged, suite, words):
    result = audit(aged, suite)
    assert not result.passed and words in result.text


def test_a_column_that_the_source_never_had_is_not_run(audit, eyes):
    rows = [replace(eye, subject=None, labels=None, regions=()) for eye in eyes[:3]]
    suite = [
        expect("column_values_to_not_be_null", {"check": "subject"}, column="subject"),
        between("occupation", {"check": "occupation"}, max_value=1),
        between("measured_specks", {"check": "specks"}, max_value=0),
    ]
    result = audit(rows, suite)
    assert result.passed
    assert {result.checks[name]["status"] for name in ("subject", "occupation", "specks")} == {
        "not run"
    }


def test_a_later_suite_replaces_a_rule_of_the_same_check(audit, aged):
    strict, lax = (between("age", {"allow_nulls": True}, max_value=most) for most in (120, 300))
    assert audit(aged, [strict], [lax]).passed
    assert not audit(aged, [lax], [strict]).passed


def test_an_empty_dataset_fails(audit):
    assert audit([]).checks["empty_dataset"]["status"] == "failed"


@pytest.mark.parametrize(("text", "words"), [("{", "not JSON"), ("[]", "no `expectations`")])
def test_a_file_that_is_no_suite_is_bad_input(infrared, written, text, words):
    with pytest.raises(EyesetError, match=words):
        Audit(dataset=infrared.path, suite=[written(text)]).run()


@pytest.mark.parametrize(("use", "holds"), [("render", True), ("x.y", True), ("synthesize", False)])
def test_a_starter_suite_states_its_steps_promise(audit, eyes, use, holds):
    suite = json.loads(starter_suite("mine", use))["expectations"]
    assert audit(eyes[:2], suite).passed == holds


def test_a_column_that_has_lost_all_its_values_fails_where_it_is_required(
    audit, aged, stored, fresh
):
    Select(dataset=stored(aged).path, where="age IS NULL").run(out := fresh())
    assert audit(eyeset.open(out), [between("age", min_value=1)]).ids("mine") == {aged[2].id}
    mild = audit(eyeset.open(out), [between("age", min_value=1, severity="warning")])
    assert mild.checks["mine"]["status"] == "not run"
