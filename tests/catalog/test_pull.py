import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import eyeset
from eyeset.catalog import remote as remote_module
from eyeset.datasets.staging import CARD, CROISSANT, RECORD
from tests.building import contents
from tests.catalog.lab import flip_a_bit
from tests.catalog.remotes import Bucket, Folder

IMAGES = "images/part-00000.parquet"


def data_in(folder):
    return {n: data for n, data in contents(folder).items() if n not in (CARD, CROISSANT, RECORD)}


@pytest.fixture(scope="module")
def moto_port():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture(params=["folder", "s3"])
def remote(request, lab, monkeypatch):
    if request.param == "folder":
        yield Folder(lab, monkeypatch)
        return
    with Bucket(lab, request.getfixturevalue("moto_port")) as bucket:
        yield bucket
        bucket.shutdown()


def test_a_release_arrives_byte_for_byte_and_is_then_cached(cli, remote, tmp_path):
    lab, out = remote.lab, tmp_path / "out"
    assert cli("release", "painted", "0.1.0", "--confirm-real").status == 0
    lab.share()
    arguments = ("pull", "painted@0.1.0", "--repo", lab.bare, "--out", out, "--json")
    first = cli(*arguments).facts
    assert data_in(out) == contents(lab.root / "datasets/painted")
    assert first["bytes_fetched"] == first["size"]
    assert (out / CARD).read_text() == (lab.root / "releases/painted/0.1.0" / CARD).read_text()
    remote.allowance = 0
    assert cli(*arguments).facts["bytes_fetched"] == 0


@pytest.mark.parametrize("where", [(), ("--where", "subject = '002'")])
def test_a_flipped_bit_or_a_missing_object_delivers_nothing(cli, remote, tmp_path, where):
    path, out = remote.lab.stored("eyes@1.0.0", IMAGES), tmp_path / "out"
    whole, arguments = path.read_bytes(), ("pull", "eyes@1.0.0", "--repo", remote.lab.bare, *where)
    remote.put(path, whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:])
    flipped = cli(*arguments, "--out", out)
    assert flipped.status == 2 and f"{IMAGES} of eyes@1.0.0 is damaged" in flipped.err
    remote.delete(path)
    assert f"{IMAGES} of eyes@1.0.0 is missing" in cli(*arguments, "--out", out).err
    assert not out.exists()
    remote.put(path, whole)
    assert cli(*arguments, "--out", out).status == 0


def test_a_dropped_connection_delivers_nothing_and_the_next_pull_resumes(
    cli, remote, monkeypatch, tmp_path
):
    monkeypatch.setattr(remote_module, "CHUNK", 50_000)
    lab, out = remote.lab, tmp_path / "out"
    release = lab.version("eyes@1.0.0")
    remote.allowance = release.size * 3 // 4
    arguments = ("pull", "eyes@1.0.0", "--repo", lab.bare, "--out", out, "--json")
    dropped = cli(*arguments)
    assert dropped.status == 2 and "did not arrive" in dropped.err and not out.exists()
    assert remote.allowance < 0, dropped.err
    remote.allowance = None
    assert 0 < cli(*arguments).facts["bytes_fetched"] < release.size * 0.6
    assert data_in(out) == contents(lab.root / "datasets/eyes")


def test_where_fetches_only_the_row_groups_that_it_needs(cli, remote, tmp_path):
    condition, out = "subject = '010' AND eye = 'L'", tmp_path / "out"
    arguments = ("pull", "eyes@1.0.0", "--repo", remote.lab.bare, "--where", condition, "--json")
    facts = cli(*arguments, "--out", out).facts
    wanted, got = eyeset.open(remote.lab.root / "datasets/eyes", where=condition), eyeset.open(out)
    assert got.table.equals(wanted.table) and len(got) == facts["rows"] == 2
    assert all(
        (a.image == b.image).all() and (a.mask == b.mask).all()
        for a, b in zip(got, wanted, strict=True)
    )
    assert got.manifest.parents[0].digest == wanted.manifest.digest
    assert got.manifest.licence == wanted.manifest.licence
    images = remote.lab.version("eyes@1.0.0").files[IMAGES].size
    assert facts["bytes_fetched"] < images * 0.4, "its group has 8 of the 40 rows"


def test_a_version_that_changes_only_masks_fetches_no_image_again(cli, original):
    first, second = (
        cli("pull", f"marked@{number}", "--repo", original.bare, "--json").facts
        for number in ("1.0.0", "latest")
    )
    assert (first["version"], second["version"]) == ("1.0.0", "1.1.0")
    assert (
        second["bytes_fetched"]
        <= second["size"] - original.version("marked@1.1.0").files[IMAGES].size
    )


def test_open_needs_no_workspace_and_mends_its_cache(original, cache):
    def opened(_=None):
        return eyeset.open("eyes@1.0.0", repo=f"file://{original.bare}")

    with ThreadPoolExecutor(4) as pool:
        [folder] = {dataset.path for dataset in pool.map(opened, range(4))}
    assert folder.is_relative_to(cache)
    flip_a_bit(folder / IMAGES)
    assert data_in(opened().path) == contents(original.root / "datasets/eyes")
    assert len(eyeset.open("eyes", repo=original.bare, where="eye = 'R'")) == 20


def test_a_cached_release_opens_offline_with_a_warning(lab):
    eyeset.open("eyes@1.0.0", repo=lab.bare)
    for gone in (lab.bare, lab.store):
        shutil.rmtree(gone)
    with pytest.warns(UserWarning, match="may lack newer releases and withdrawals"):
        assert len(eyeset.open("eyes@1.0.0", repo=lab.bare)) == 40


def test_a_moved_tag_is_noticed(cli, lab):
    assert cli("pull", "marked@1.0.0", "--repo", lab.bare).status == 0
    shutil.copy("releases/marked/1.1.0/release.json", "releases/marked/1.0.0")
    lab.commit()
    lab.git("tag", "--force", "marked@v1.0.0")
    lab.share()
    assert "its tag has been moved" in cli("pull", "marked@1.0.0", "--repo", lab.bare).err


def test_a_record_cannot_write_outside_the_output(cli, lab):
    record = lab.root / "releases/eyes/1.0.0/release.json"
    record.write_text(record.read_text().replace('"contact-sheet.png"', '"../escaped.png"'))
    lab.commit()
    lab.git("tag", "--force", "eyes@v1.0.0")
    assert "release.json is damaged" in cli("pull", "eyes@1.0.0", "--repo", lab.root).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["eye@1.0.0"], "Did you mean `eyes`? There are: eyes, marked, opaque."),
        (["people@latest"], "eyes, marked, opaque"),
        (["marked@3.0.0"], "It has: 1.1.0, 1.0.0."),
        (["eyes@one"], "not a version"),
        (["eyes", "--where", "colour = 1"], "colour"),
        (["eyes", "--where", "false"], "None of the 40 rows"),
        (["eyes", "--remote", "nowhere"], "is missing"),
        (["eyes", "--out", "."], "left alone"),
        (["eyes", "--repo", "nowhere.git"], "Cannot read the repository"),
    ],
)
def test_bad_input_names_what_there_is(cli, original, tmp_path, arguments, cause):
    (tmp_path / "thesis.tex").write_text("mine")
    result = cli("pull", "--repo", original.bare, *arguments)
    assert result.status == 2 and cause in result.err


def test_a_team_without_eyeset_gets_and_reads_the_same_bytes(cli, original, tmp_path):
    import mlcroissant

    import datasets

    def run(*command):
        subprocess.run(command, check=True, capture_output=True)

    cli("pull", "marked@1.0.0", "--repo", original.bare, "--out", "pulled")
    source = (f"file://{original.bare}", "datasets/marked", "--rev", "marked@v1.0.0")
    run("dvc", "get", *source, "--out", "got")
    run("git", "init", ".")
    run("dvc", "init")
    run("dvc", "import", *source, "--out", "imported")
    assert (
        data_in(tmp_path / "pulled")
        == contents(tmp_path / "got")
        == contents(tmp_path / "imported")
    )

    eye = eyeset.open("pulled")[3]
    assert pd.read_parquet("got/images").image[3]["bytes"] == eye.picture.data
    for name in ("images", "masks"):
        rows = datasets.load_dataset("pulled", name, split="train", cache_dir="hf")
        assert rows[3]["id"] == eye.id and rows[3][name[:-1]].size == eye.size
    assert (
        len(list(mlcroissant.Dataset("pulled/croissant.json").records("images-part-00000"))) == 40
    )
