"""The errors that hold under any suite, waivers, and the page."""

import re
from dataclasses import replace

import numpy as np
import pytest

from eyeset import EyesetError
from eyeset.curation import faults
from eyeset.eye.picture import Picture

LAX = [{"type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 1}}]


@pytest.fixture
def train(eyes):
    return [replace(eye, split="train") for eye in eyes[:8:4]]


@pytest.fixture
def leaking(train):
    return [train[0], replace(train[1], split="test")]


def test_a_subject_a_group_a_parent_or_a_copy_may_not_cross_a_split(audit, train, leaking):
    nobody = [replace(row, subject=None) for row in leaking]
    cropped = faults.cropped(train[0], np.random.default_rng(0))
    for rows, words in [
        (leaking, "of subject 001"),
        ([replace(row, group="g") for row in nobody], "look-alike"),
        ([nobody[0], replace(nobody[1], parent=nobody[0].id)], "a child of"),
        ([replace(row, parent="elsewhere") for row in nobody], "same parent"),
        ([train[0], replace(cropped, id="crop", subject="other", split="val")], "a copy of"),
    ]:
        result = audit(rows, LAX)
        assert not result.passed and words in result.text
        assert result.ids("split_leak") == {row.id for row in rows}


def test_a_leak_to_another_dataset_is_cured_by_dropping(audit, leaking, stored):
    assert "Try: eyeset split" in audit(leaking, LAX).text
    across = audit(leaking[:1], LAX, against=stored(leaking[1:]).path)
    assert "--drop split_leak" in across.text


def test_one_id_in_two_populations_is_two_people(audit, leaking):
    assert audit([leaking[0], replace(leaking[1], population="other")], LAX).passed


def test_a_leak_into_the_searched_dataset_is_an_error(audit, leaking, stored):
    result = audit(leaking[:1], against=stored(leaking[1:]).path)
    assert not result.passed and "test of the other dataset" in result.text


def test_broken_rows_are_named_and_the_rest_are_still_checked(audit, eyes, stored):
    rows = [*eyes[1:30], replace(eyes[1], id="copy")]
    dataset = stored(rows)
    shard = dataset.path / "images/part-00000.parquet"
    data = bytearray(shard.read_bytes())
    data[data.index(eyes[5].picture.data) + 500] ^= 1
    shard.write_bytes(data)
    result = audit(dataset)
    assert result.ids("unreadable") == {eyes[5].id} and not result.passed
    assert result.ids("duplicate") == {eyes[1].id, "copy"}
    assert str(dataset.path) not in result.html


def test_a_waiver_accepts_a_finding_and_is_listed(audit, leaking, written):
    text = f'id,check,reason\n{leaking[0].id},split_leak,"Twins, says the clinic"\nx,blur,Old\n'
    result = audit(leaking, waivers=written(text))
    assert result.passed and result.checks["split_leak"]["status"] == "waived"
    assert set(result.of("split_leak").severity) == {"waived"}
    assert "Twins, says the clinic" in result.html
    assert "blur on x waives nothing" in result.of("unused_waiver").detail.item()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_waivers_are_read_as_a_spreadsheet_saves_them(audit, leaking, written, encoding):
    text = (
        f"Waivers;;\r\n\r\nCheck;ID;Reason\r\nsplit_leak;{leaking[0].id};Vérifié, ça va\r\n;;\r\n"
    )
    result = audit(leaking, LAX, waivers=written(text, encoding))
    assert result.passed and "Vérifié, ça va" in result.html


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,check,reason\na,blur,", "line 2: a waiver needs"),
        ("id,check,reason\na,blurr,Seen", "Did you mean `blur`"),
        ("id,check,reason\na,blur,Seen, twice", "more cells"),
        ("id,check\na,blur", "header has id, check, reason"),
    ],
)
def test_a_bad_waiver_names_its_fault(audit, train, written, text, words):
    with pytest.raises(EyesetError, match=words):
        audit(train, waivers=written(text))


def test_an_empty_suite_cannot_be_waived(audit, train, written):
    assert not audit(train, [], waivers=written("id,check,reason\n,suite,Later")).passed


def test_the_page_is_self_contained_and_text_stays_text(audit, leaking):
    result = audit([replace(leaking[0], id="<script>x</script>", sensor="<b>"), leaking[1]])
    assert "<script" not in result.html and "<b>" not in result.html
    assert result.html.index("Audit failed") < result.html.index("split_leak")
    assert "shows biometric images" in result.html and "eyeset split DS" in result.html
    assert {url[:1] for url in re.findall(r'(?:src|href)="([^"]*)"', result.html)} == {"#", "d"}


def test_the_page_can_be_made_without_images(cli, leaking, stored, fresh):
    out = fresh()
    assert cli("audit", stored(leaking).path, "--no-images", "--out", out).status == 1
    html = (out / "report.html").read_text("utf-8")
    assert "<img" not in html and "holds no images" in html and leaking[0].id in html


def test_the_page_stays_under_ten_megabytes(audit, eyes):
    rng = np.random.default_rng(0)
    noise = (Picture(rng.integers(0, 256, (192, 256, 3), np.uint8)) for _ in range(30))
    rows = [replace(eye, id=eye.id * 40, picture=p) for eye, p in zip(eyes, noise, strict=False)]
    rule = {"type": "expect_column_values_to_be_between"}
    suite = [{**rule, "kwargs": {"column": "width", "max_value": n}} for n in range(1, 40)]
    assert 4e6 < len(audit(rows, suite).html.encode()) < 10e6
