"""An edit to a manifest is named. A change of its layout is no edit."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eyeset
from eyeset import EyesetError
from eyeset.datasets.manifest import Manifest
from eyeset.generators.masks import Masks
from tests.test_stored import FORMAT_1

STORED = FORMAT_1 / "dataset"
TEXT = (STORED / "manifest.json").read_bytes()
FIELDS = json.loads(TEXT)
FILES = list(FIELDS["files"].items())

EDITS = {
    "licence": {"licence": ["MIT"]},
    "real": {"real": True},
    "fitted_on": {"fitted_on": {"subjects": {"lab": ["001"]}, "frames": []}},
    "counts": {"counts": {**FIELDS["counts"], "rows": 2}},
    "a dropped shard": {"files": {k: v for k, v in FILES if not k.startswith("masks/")}},
    "reordered shards": {"files": dict(reversed(FILES))},
    "a new key": {"note": "checked"},
    "a wrong type": {"files": None},
    "no digest": {"digest": None},
}

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)  # fmt: skip


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STORED, tmp_path / "eyes")


def edit(folder, changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_named(copy, name):
    edit(copy, EDITS[name])
    with pytest.raises(EyesetError, match=r"eyes/manifest\.json was edited"):
        eyeset.open(copy)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + TEXT,
        TEXT.decode().encode("utf-16"),
        json.dumps(FIELDS).encode(),
        json.dumps(FIELDS, indent="\t", sort_keys=True).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "one line", "sorted keys"],
)
def test_reformatting_is_no_edit(copy, text):
    (copy / "manifest.json").write_bytes(text)
    assert eyeset.open(copy).manifest.digest == FIELDS["digest"]


def test_a_newer_version_is_named_as_that_and_is_not_replaced(cli, copy):
    edit(copy, {"format_version": 2, "something": "new"})
    for command in (["info", copy], ["masks", "--count", 1, "--out", copy]):
        result = cli(*command)
        assert result.status == 2 and "format version 2" in result.err and "Upgrade" in result.err


def test_building_again_cures_an_edit(copy):
    edit(copy, EDITS["licence"])
    Masks(count=1).run(copy)
    assert len(eyeset.open(copy)) == 1


def test_an_edited_export_is_not_ingested(cli, tmp_path):
    cli("export", STORED, "--format", "folder", "--out", tmp_path / "export")
    edit(tmp_path / "export", EDITS["licence"])
    result = cli("ingest", tmp_path / "export", "--out", tmp_path / "out")
    assert result.status == 2 and "export/manifest.json was edited" in result.err


@pytest.mark.parametrize("name", ["../other/a", "images/../../a", "/a", "", ".", "a\0"])
def test_files_lie_inside_the_folder_even_under_a_good_digest(copy, name):
    Manifest.read(copy).model_copy(update={"files": {name: "0" * 64}}).write(copy)
    with pytest.raises(EyesetError, match=r"manifest\.json"):
        Manifest.read(copy)


@given(details=st.dictionaries(st.text(), json_values, max_size=4))
def test_a_manifest_comes_back_as_it_was_written(tmp_path_factory, details):
    folder = tmp_path_factory.mktemp("manifest")
    written = Manifest.read(STORED).model_copy(update={"details": details})
    written.write(folder)
    assert Manifest.read(folder) == written
    assert json.loads((folder / "manifest.json").read_bytes())["digest"] == written.digest


@given(key=st.sampled_from(sorted(FIELDS)), value=json_values)
def test_any_other_value_is_refused(key, value):
    if json.dumps(value) != json.dumps(FIELDS[key]):
        with pytest.raises(EyesetError):
            Manifest.parse(json.dumps(FIELDS | {key: value}).encode(), STORED)


@given(at=st.integers(0, len(TEXT)), gone=st.integers(0, 40), new=st.binary(max_size=4))
def test_any_bytes_give_the_same_manifest_or_an_error(at, gone, new):
    try:
        found = Manifest.parse(TEXT[:at] + new + TEXT[at + gone :], STORED)
    except EyesetError:
        return
    assert found == Manifest.read(STORED)
