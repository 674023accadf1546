"""A dataset that failed its audit, in a pipeline: only what mends it may read it."""

import json

import pytest

RIGHT_EYES = {
    "type": "expect_column_values_to_be_in_set",
    "kwargs": {"column": "eye", "value_set": ["R"]},
    "meta": {"check": "right_eyes"},
}


@pytest.fixture
def failing(lab):
    """`marked` fails a rule of its own suite, and `kept` selects from it."""
    path = lab.root / "curation/suites/marked.json"
    suite = json.loads(path.read_text())
    path.write_text(json.dumps({**suite, "expectations": [*suite["expectations"], RIGHT_EYES]}))
    lab.set("derive.kept", use="select", where="eye = 'R'", **{"from": "marked"})
    return lab


def test_a_failed_audit_stops_even_a_step_that_could_mend_it_unless_asked(cli, failing):
    audit = cli("stage", "audit", "marked")
    assert audit.status == 1 and "`mends: true`" in audit.out
    assert "failed its audit" in cli("stage", "derive", "kept").err


def test_what_mends_it_must_meet_its_suite_and_nothing_else_may_read_it(cli, failing):
    failing.set("derive.kept", mends=True)
    assert all(outcome.passed for outcome in failing.build("marked", "kept"))
    assert "failed its audit" in cli("release", "marked", "2.0.0").err
    assert cli("release", "kept", "1.0.0").status == 0

    failing.set("derive.kept", where="subject = '001'")
    assert cli("stage", "derive", "kept").status == 0
    assert "right_eyes" in cli("stage", "audit", "kept").out

    failing.set("export.files", **{"from": "marked"})
    assert "audit-derive@marked" in cli("status", "--json").facts["stale"]
    assert cli("stage", "audit", "marked").status == cli("stage", "export", "files").status == 1


def test_only_four_steps_may_mend(cli, lab):
    lab.set("derive.marked", mends=True)
    assert "only for patch, repair, select, split" in cli("status").err
