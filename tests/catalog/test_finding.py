"""list, diff and lineage."""

from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eyeset
from eyeset.catalog.diff import Comparison, Side
from eyeset.catalog.repository import without_password
from eyeset.eye.picture import Picture
from tests.building import dataset_of


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ([], "eyes@1.0.0 marked@1.1.0 marked@1.0.0 opaque@1.0.0"),
        (["MARK", "1.1"], "marked@1.1.0"),
        (["--origin", "real"], "opaque@1.0.0"),
        (["--sensor", "nir-a", "eyes"], "eyes@1.0.0"),
        (["--licence", "research"], "opaque@1.0.0"),
        (["--max-rows", "10"], "opaque@1.0.0"),
        (["--min-rows", "40", "--min-size", "1kB", "eyes"], "eyes@1.0.0"),
        (["--min-size", "1 GB"], ""),
    ],
)
def test_list_searches_a_repository(cli, original, arguments, found):
    listed = cli("list", "--repo", original.bare, *arguments, "--json").facts["datasets"]
    assert [f"{each['name']}@{each['version']}" for each in listed] == found.split()


def test_list_in_a_workspace_has_what_is_not_released(cli, original, monkeypatch):
    assert "--repo" in cli("list").err
    monkeypatch.chdir(original.root / "datasets")
    [line] = [line for line in cli("list").out.splitlines() if line.startswith("painted")]
    assert line.split()[1:3] == ["workspace", "8"] and line.endswith("audit passed")
    assert "not a size like 500MB" in cli("list", "--min-size", "big").err


def test_diff_of_versions_names_the_parameter_and_fetches_no_picture(cli, original, cache):
    arguments = ("diff", "marked@1.0.0", "marked@latest", "--repo", original.bare)
    facts = cli(*arguments, "--json").facts
    assert (facts["added"], facts["removed"], facts["changes"]["image"]) == (0, 0, 0)
    assert 10 < facts["changes"]["mask"] <= facts["changed"] == 40 - facts["unchanged"]
    assert facts["parameters"] == [
        {"output": "datasets/marked", "parameter": "share", "before": 0.5, "after": 1.0}
    ]
    assert "share: 0.5 -> 1.0" in cli(*arguments).out
    assert len([path for path in (cache / "files").iterdir() if not path.suffix]) == 2


def test_diff_finds_a_cause_upstream(cli, lab):
    lab.set("source.eyes", subjects=9)
    lab.build("eyes", "marked")
    facts = cli("diff", "marked@1.1.0", "datasets/marked", "--json").facts
    assert facts["removed"] == 4 and facts["unexplained"] == []
    assert facts["parameters"] == [
        {"output": "datasets/eyes", "parameter": "subjects", "before": 10, "after": 9}
    ]


def test_diff_of_folders_tells_each_kind_of_change(cli, infrared, tmp_path):
    eyes = [infrared[row] for row in range(8)]
    changed = [
        replace(eyes[0], id="new"),
        replace(eyes[1], picture=Picture(eyes[1].image // 2)),
        replace(eyes[2], labels=None),
        replace(eyes[3], sensor="other"),
        *reversed(eyes[4:]),
    ]
    dataset_of(eyes, tmp_path / "a")
    dataset_of([eye.noting(age=3) for eye in changed], tmp_path / "b")
    facts = cli("diff", "a", "b", "--json").facts
    assert facts["examples"] == {
        "added": ["new"],
        "removed": [eyes[0].id],
        "changed": [eye.id for eye in eyes[1:4]],
        **{kind: [eyes[row].id] for row, kind in enumerate(("image", "mask", "metadata"), 1)},
    }
    assert (facts["columns"], facts["columns_added"]) == ({"sensor": 1}, ["age"])
    shifts = {shift["distribution"]["column"]: shift["distance"] for shift in facts["shifts"]}
    assert shifts == {"sensor": 1 / 8}
    assert cli("diff", "a", "a", "--json").facts["unchanged"] == 8
    assert "c does not exist" in cli("diff", "a", "c").err


CELLS = st.tuples(
    *map(st.sampled_from, ([None, 1.0, 2.5, float("nan")], [None, [], ["a"]], [None, "L", "R"]))
)
ROWS = st.dictionaries(st.sampled_from("abcdef"), CELLS)


@given(ROWS, ROWS)
def test_diff_agrees_with_comparing_row_by_row(old, new):
    def side(rows):
        kinds = pa.float64(), pa.list_(pa.string()), pa.dictionary(pa.int32(), pa.string())
        schema = pa.schema(zip(["id", *"xyz"], [pa.string(), *kinds], strict=True))
        cells = [dict(zip(schema.names, (name, *row), strict=True)) for name, row in rows.items()]
        return Side(pa.Table.from_pylist(cells, schema), [])

    def plain(cells):
        return str(cells).replace("nan", "None")

    found = Comparison(side(old), side(new)).difference.examples
    assert set(found["added"]) == {*new} - {*old} and set(found["removed"]) == {*old} - {*new}
    assert set(found["changed"]) == {n for n in {*old} & {*new} if plain(old[n]) != plain(new[n])}


def test_lineage_runs_both_ways(cli, original, monkeypatch):
    def places(*arguments):
        facts = cli("lineage", *arguments, "--json").facts
        return [
            {o["place"].partition("/")[2] for o in facts[way]}
            for way in ("ancestors", "descendants")
        ]

    assert places("model", "--repo", original.bare) == [{"marked", "eyes"}, {"scores"}]
    monkeypatch.chdir(original.root)
    assert places("eyes") == [set(), {"marked", "shade", "painted", "model", "scores"}]
    assert places("painted") == [{"opaque", "people", "shade", "eyes"}, set()]
    assert "    datasets/eyes (1.0.0)" in cli("lineage", "training/model").out
    assert "Did you mean `model`?" in cli("lineage", "modl").err


def test_lineage_follows_a_sample_to_its_file_through_new_ids(cli, original, monkeypatch):
    monkeypatch.chdir(original.root)
    onward = cli("lineage", "people", "--sample", "chen #L&", "--json").facts["offspring"]
    assert [row["dataset"] for row in onward] == ["opaque", "painted"]
    back = cli("lineage", "painted", "--sample", onward[1]["id"])
    assert back.out.endswith("Source file: raw/people/images/chen #L&.png\n")

    trained, held_out = (eyeset.open("datasets/eyes").in_splits(s)[0].id for s in ("train", "test"))
    facts = cli("lineage", "scores", "--sample", trained, "--json").facts
    assert [row["dataset"] for row in facts["origins"]] == ["marked", "eyes"]
    assert facts["learners"] == ["training/model"]
    assert cli("lineage", "eyes", "--sample", held_out, "--json").facts["learners"] == []


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://token@example.com/eyes", "https://example.com/eyes"),
        ("webdavs://me:secret@example.com/eyes", "webdavs://example.com/eyes"),
        ("ssh://me:se@cret@example.com:22/eyes", "ssh://example.com:22/eyes"),
        ("ssh://git@example.com:22/eyes@1", "ssh://git@example.com:22/eyes@1"),
    ],
)
def test_an_address_is_shown_without_its_password(url, shown):
    assert without_password(url) == shown
