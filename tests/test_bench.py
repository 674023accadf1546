import sys

import click
import pytest

from benchmarks.speed import __main__ as command_line
from benchmarks.speed import coverage, page
from benchmarks.speed.bench import Bench
from benchmarks.speed.case import Case, CaseError, Row, Table, agree
from benchmarks.speed.results import run_cases, saved
from benchmarks.speed.sections import TABLES
from eyeset import Dataset
from eyeset.cli.main import eyeset, fit


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, tmp_path)


def table_of(*cases):
    rows = [Row([case.name], [case], lambda facts: [str(facts["found"])]) for case in cases]
    return Table("some", ["case", "found"], rows)


def comparing(name, share):
    return Case(name, lambda _: {"found": agree(share, 0.99, "are equal")})


def test_every_command_and_call_has_a_case():
    assert coverage.without_a_case() == []


def test_a_new_command_or_call_is_missed(monkeypatch):
    for group in (eyeset, fit):
        monkeypatch.setitem(group.commands, "new", click.Command("new"))
    monkeypatch.setattr(Dataset, "new", lambda self: None, raising=False)
    names = ("eyeset fit new", "eyeset new", "Dataset.new")
    assert coverage.without_a_case() == [f"`{name}` has no case." for name in names]


@pytest.mark.parametrize("share", [0.5, float("nan")])
def test_a_disagreement_fails_the_run_and_loses_no_other_result(share, tmp_path, monkeypatch):
    table = table_of(comparing("first", 1), comparing("second", share), comparing("third", 1))
    monkeypatch.setattr(command_line, "TABLES", [table])
    with pytest.raises(SystemExit, match="second failed"):
        command_line.main(["--home", str(tmp_path)])
    assert table.markdown(saved(tmp_path / "results.json")).splitlines()[2:] == [
        "| first | 100% are equal |",
        "| second | **failed** |",
        "| third | 100% are equal |",
    ]


def test_a_rerun_replaces_only_its_own_result(bench, tmp_path):
    path = tmp_path / "results.json"
    assert run_cases([comparing("first", 1), comparing("second", 0)], bench, path) == ["second"]
    assert run_cases([comparing("second", 0.995)], bench, path) == []
    found = {name: facts["found"] for name, facts in saved(path).items()}
    assert found == {"first": "100% are equal", "second": "99.5% are equal"}


def test_the_page_has_one_place_for_each_table():
    places = [name for _, name, _ in page.PLACE.findall(page.PAGE.read_text())]
    assert sorted(places) == sorted(table.name for table in TABLES)


def test_a_partial_run_leaves_the_page_alone():
    text = "Before\n<!-- table: some -->\nold\n<!-- end -->\nAfter"
    tables, first = [table_of(comparing("a", 1), comparing("b", 1))], {"a": {"found": 1}}
    assert page.filled(text, tables, first) == text
    new = "\n| case | found |\n| --- | --- |\n| a | 1 |\n| b | 2 |\n"
    assert page.filled(text, tables, first | {"b": {"found": 2}}) == text.replace("old", new)


def test_a_process_is_charged_only_its_own_memory(bench):
    ballast = b"x" * 300_000_000
    peak = bench.run(sys.executable, "-c", "b'x' * 100_000_000").peak
    assert 100e6 < peak < len(ballast) / 2


def test_a_failed_process_says_why(bench):
    with pytest.raises(CaseError, match="exited with 1:\nno such eye"):
        bench.run(sys.executable, "-c", "raise SystemExit('no such eye')")
