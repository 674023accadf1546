import json
import shutil
from pathlib import Path

import pytest
from dvc.repo import Repo

import eyeset
from eyeset import EyesetError
from eyeset.datasets.manifest import Manifest
from tests.building import contents


def affected(facts):
    return {item["name"] for item in facts["affected"] if item["kind"] != "report"}


def subject_in(split):
    return eyeset.open("datasets/eyes").in_splits(split)[0].subject


def test_it_lists_all_that_holds_a_person_or_was_fitted_on_them(cli, lab):
    before = lab.git("show-ref"), lab.objects()
    holding = {"datasets/eyes", "datasets/marked", "eyes@1.0.0", "marked@1.0.0", "marked@1.1.0"}
    fitted = {"generators/shade", "datasets/painted", "training/model"}
    assert affected(cli("withdraw", subject_in("test"), "--dry-run", "--json").facts) == holding
    facts = cli("withdraw", subject_in("train"), "--dry-run", "--confirm-delete", "--json").facts
    assert affected(facts) == holding | fitted
    assert (lab.git("show-ref"), lab.objects()) == before and lab.git("status", "-s") == ""


def test_an_output_that_no_entry_rebuilds_is_named_for_deleting(cli, lab):
    shutil.copytree("datasets/eyes", "datasets/forgotten")
    said = cli("withdraw", subject_in("test")).out
    assert "no longer builds: datasets/forgotten\n" in said


@pytest.mark.parametrize("known_as", ["name", "file", "opaque id"])
def test_a_person_is_followed_through_opaque_ids_and_into_what_was_made_of_them(cli, lab, known_as):
    [photo] = eyeset.open("datasets/people").where("id = 'chen #L&'").column("image_sha256")
    opaque = eyeset.open("datasets/opaque").where(f"image_sha256 = '{photo}'")[0].subject
    given = {"name": "chen", "file": "images/chen #R&.png", "opaque id": opaque}[known_as]
    facts = cli("withdraw", given, "--json").facts
    assert {i["name"]: i["rows"] for i in facts["affected"] if i["rows"]} == dict.fromkeys(
        ("datasets/people", "datasets/opaque", "datasets/painted", "opaque@1.0.0"), 2
    )
    assert facts["source_files"] == [f"raw/people/images/chen #{side}&.png" for side in "LR"]
    assert "chen" not in Path("curation/withdrawn.json").read_text() + lab.git("log")


def test_they_stay_out_of_every_rebuild_and_nobody_else_moves(cli, lab):
    before = eyeset.open("datasets/people").where("subject != 'chen'").table
    others = contents(lab.root / "datasets/eyes")
    assert cli("withdraw", "chen").status == 0
    assert "ingest@people" in cli("status", "--json").facts["stale"]
    assert "withdrew consent" in cli("stage", "derive", "opaque").err
    assert cli("release", "people", "1.0.0", "--confirm-real").status == 1

    lab.build("eyes", "people", "opaque", "painted")
    people = eyeset.open("datasets/people")
    assert (
        people.table.equals(before)
        and len(list(people)) == len(eyeset.open("datasets/painted")) == 6
    )
    assert people.rejected.reason.tolist() == ["consent was withdrawn"] * 2
    assert "chen" not in str(people.rejected.source.tolist())
    assert not any(b"chen" in data for data in contents(people.path / "images").values())
    assert contents(lab.root / "datasets/eyes") == others
    assert cli("release", "opaque", "1.0.1", "--confirm-real").status == 0
    assert (
        "lack 2 rows of people who withdrew" in Path("releases/opaque/1.0.1/README.md").read_text()
    )

    # A new photograph under their id, and their old ones under a new id.
    photos, table = Path("raw/people/images"), Path("raw/people/metadata.csv")
    table.write_text(table.read_text().replace(",chen,", ",c-2,") + "again.png,chen,L,x,x\n")
    (photos / "again.png").write_bytes(eyeset.open("datasets/eyes")[0].picture.data)
    assert cli("stage", "ingest", "people").status == 0
    assert set(eyeset.open("datasets/people").column("subject")) == {"alice", "bashir", "dagny"}


def test_a_generator_that_saw_them_is_refused_until_it_is_fitted_again(cli, lab):
    subject = subject_in("train")
    cli("withdraw", subject)
    assert "generator shade holds someone" in cli("stage", "generate", "painted").err
    lab.build("eyes", "shade", "painted")
    [seen] = Manifest.read(Path("datasets/painted")).fitted_on.subjects.values()
    assert len(seen) == 6 and subject not in seen


@pytest.mark.parametrize("pushed", [["--tags"], ["HEAD"]])
def test_pull_refuses_those_versions_and_empties_its_cache(cli, lab, cache, pushed):
    eyeset.open("marked@1.0.0", repo=lab.bare)
    cli("withdraw", "001")
    lab.git("push", "--quiet", str(lab.bare), *pushed)
    refused = cli("pull", "marked@1.0.0", "--repo", lab.bare)
    assert refused.status == 1 and "withdrawn consent" in refused.err
    images = lab.version("marked@1.0.0").files["images/part-00000.parquet"].sha256
    assert not list(cache.rglob("*.parquet")) and not (cache / "files" / images).exists()
    with pytest.raises(EyesetError, match="withdrawn"):
        eyeset.open("marked@latest", repo=lab.bare, where="subject = '002'")
    assert cli("pull", "opaque@1.0.0", "--repo", lab.bare).status == 0


def test_it_deletes_only_on_confirmation_and_nothing_that_another_version_needs(cli, lab):
    with Repo() as repo:
        repo.push(["datasets/people", "datasets/painted", "generators/shade"])
    before = lab.objects()
    named = cli("withdraw", "alice", "--json").facts
    assert lab.objects() == before and named["kept_objects"] == 1, "an empty rejected.parquet"
    assert any(name.startswith("datasets/people at ") for name in affected(named))

    lab.build("eyes", "people", "opaque")
    assert cli("release", "opaque", "1.0.1", "--confirm-real").status == 0
    before = lab.objects()
    deleted = cli("withdraw", "alice", "--confirm-delete", "--json").facts
    assert deleted["objects"] == named["objects"]
    assert before - lab.objects() == {
        "".join(o["address"].split("/")[-2:]) for o in named["objects"]
    }
    photo = Path("raw/people/images/alice #L&.png").read_bytes()
    assert not any(photo[100:200] in data for data in contents(lab.store).values())
    for reference in ("eyes@1.0.0", "marked@1.0.0", "marked@1.1.0", "opaque@latest"):
        assert cli("pull", reference, "--repo", lab.root).status == 0
    assert "Use opaque@1.0.1" in cli("pull", "opaque@1.0.0", "--repo", lab.root).err
    again = cli("withdraw", "alice", "--confirm-delete", "--json").facts
    assert (
        again["objects"] == [] and len(json.loads(Path("curation/withdrawn.json").read_text())) == 1
    )


def test_an_id_that_two_populations_use_is_never_guessed(cli, lab):
    assert "No dataset or release has" in cli("withdraw", "nobody").err
    lab.set("source.others", use="render", seed=7, subjects=3, captures=1, width=64, height=48)
    lab.build("others")
    unclear = cli("withdraw", "001")
    assert unclear.status == 2 and "rendered-0" in unclear.err and "rendered-7" in unclear.err
    facts = cli("withdraw", "001", "--population", "rendered-7", "--json").facts
    assert affected(facts) == {"datasets/others"}
    shutil.rmtree("datasets/others")
    assert "an earlier withdrawal" in cli("withdraw", "001", "--confirm-delete").err


def test_a_damaged_release_is_named_and_does_not_stop_the_rest(cli, lab):
    lab.stored("marked@1.0.0", "index.parquet").unlink()
    result = cli("withdraw", "001", "--json")
    assert "index.parquet" in result.facts["unchecked"]["marked@1.0.0"]
    assert result.facts["releases"] == ["eyes@1.0.0", "marked@1.1.0"]
