import json
from itertools import pairwise
from pathlib import Path

import pytest

from eyeset.catalog.references import precedence
from tests.building import contents
from tests.catalog.conftest import MARKUP, NAMES
from tests.catalog.lab import flip_a_bit
from tests.catalog.steps import Learn


def test_the_remote_holds_the_releases_and_nothing_else(original):
    references = ("eyes@1.0.0", "marked@1.0.0", "marked@1.1.0", "opaque@1.0.0")
    releases = [original.version(reference) for reference in references]
    named = {md5 for r in releases for md5 in (r.listing, *(f.md5 for f in r.files.values()))}
    assert original.objects() == named
    assert original.git("tag").split() == [r.replace("@", "@v") for r in references]


def test_a_version_that_changes_only_masks_stores_no_image_again(original):
    old, new = (original.version(f"marked@{number}").files for number in ("1.0.0", "1.1.0"))
    assert old["images/part-00000.parquet"] == new["images/part-00000.parquet"]
    assert old["masks/part-00000.parquet"] != new["masks/part-00000.parquet"]


def test_the_card_says_what_a_user_needs_and_stays_text(original):
    card = (original.root / "releases/opaque/1.0.0/README.md").read_text()
    titles = [line[3:] for line in card.splitlines() if line.startswith("## ")]
    assert titles == ["Contents", "Sources", "Licences", "Recipe", "Lineage", "Audit", "Limits"]
    assert "| datasets/people | ingest | 8 | yes |" in card and "biometric" in card
    assert MARKUP not in card and "&lt;img src=x" in card
    in_git = b"".join(contents(original.root / "releases/opaque").values()).decode()
    assert not any(name in in_git for name in NAMES)


def test_croissant_in_git_validates_and_loads(original):
    import mlcroissant

    described = mlcroissant.Dataset(original.root / "releases/eyes/1.0.0/croissant.json")
    assert [row["index/subject"] for row in described.records("index")][::4] == [
        b"%03d" % number for number in range(1, 11)
    ]
    [*_, mask] = described.records("masks-part-00000")
    assert mask["masks-part-00000/mask"].size == (128, 96)


def stale(lab):
    lab.set("source.eyes", seed=9)
    lab.commit()


def stricter_suite(lab):
    path = lab.root / "curation/suites/marked.json"
    suite = json.loads(path.read_text())
    rule = {"column": "eye", "value_set": ["L"]}
    suite["expectations"].append({"type": "expect_column_values_to_be_in_set", "kwargs": rule})
    path.write_text(json.dumps(suite))
    lab.commit()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (stale, "marked is stale: may follow source@eyes"),
        (stricter_suite, "The audit of marked is stale"),
        (lambda lab: (stricter_suite(lab), lab.build("marked")), "failed its audit"),
        (lambda lab: flip_a_bit(lab.root / "datasets/marked/masks/part-00000.parquet"), "stale"),
        (
            lambda lab: (lab.root / "curation/reports/marked/verdict.json").unlink(),
            "not been audited",
        ),
        (
            lambda lab: (lab.root / ".dvcignore").write_text("#"),
            "uncommitted changes to .dvcignore",
        ),
    ],
)
def test_what_is_not_ready_is_refused_and_nothing_is_published(cli, lab, fault, cause):
    fault(lab)
    before = lab.objects(), lab.git("show-ref")
    result = cli("release", "marked", "2.0.0")
    assert result.status == 1 and cause in result.err
    assert (lab.objects(), lab.git("show-ref")) == before


def test_bad_usage_names_the_cure(cli, lab):
    assert "like 1.2.0" in cli("release", "eyes", "1.0").err
    assert "Did you mean `eyes`?" in cli("release", "eye", "1.0.0").err
    (lab.root / ".dvc/config").write_text("[core]\n    analytics = false\n")
    lab.commit()
    result = cli("release", "eyes", "2.0.0")
    assert result.status == 2 and "dvc remote add" in result.err


def test_a_version_never_changes(cli, lab):
    tag = lab.git("rev-parse", "marked@v1.0.0")
    result = cli("release", "marked", "1.0.0")
    assert result.status == 1 and "never changes" in result.err
    assert lab.git("rev-parse", "marked@v1.0.0") == tag
    lab.git("tag", "--delete", "marked@v1.0.0")
    assert "never changes" in cli("release", "marked", "1.0.0").err


def test_releasing_again_mends_the_remote(cli, lab):
    before, refs = contents(lab.store), lab.git("show-ref")
    flip_a_bit(lab.stored("eyes@1.0.0", "images/part-00000.parquet"))
    lab.stored("eyes@1.0.0", "index.parquet").unlink()
    assert "Already released" in cli("release", "eyes", "v1.0.0").out
    assert (contents(lab.store), lab.git("show-ref")) == (before, refs)


@pytest.mark.parametrize("stop", ["commit", "tag"])
def test_a_release_that_git_fails_leaves_no_tag_and_can_be_run_again(cli, lab, stop):
    hook = lab.root / ".git/hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n! grep -q refs/{'tags' if stop == 'tag' else 'heads'}/\n")
    hook.chmod(0o755)
    arguments = ("release", "painted", "1.0.0", "--confirm-real")
    assert f"`git {stop}` failed" in cli(*arguments).err and "painted" not in lab.git("tag")
    hook.unlink()
    assert cli(*arguments).status == 0 and lab.git("status", "--porcelain") == ""
    assert cli("pull", "painted@1.0.0", "--repo", lab.root, "--json").facts["rows"] == 8


def test_real_data_needs_a_licence_and_a_confirmation_that_shows_it(cli, lab):
    before = lab.objects()
    shown = cli("release", "people", "1.0.0")
    assert shown.status == 1 and lab.objects() == before
    assert all(words in shown.err for words in ("alice, bashir", "alice #L&.png", "pseudonymize"))
    Learn(dataset="datasets/people").run(Path("training/named"))
    lab.commit()
    derived = cli("release", "painted", "1.0.0")
    assert "subject ids in training/named/manifest.json." in derived.err
    assert derived.status == 1 and "--confirm-real" in derived.err and "alice" not in derived.err

    lab.set("ingest.people", licence=None)
    lab.build("people")
    unlicensed = cli("release", "people", "1.0.0", "--confirm-real")
    assert unlicensed.status == 1 and "licence of people is not stated" in unlicensed.err


def test_a_remote_that_others_cannot_find_is_warned_of(cli, lab):
    lab.use_remote(url=Path("../../store"))
    assert "only a relative path" in cli("release", "eyes", "1.0.1").out
    assert cli("pull", "eyes@1.0.1", "--repo", lab.root).status == 0


def test_versions_sort_as_semantic_versioning_says():
    ordered = ["1.9.0", "1.10.0-2", "1.10.0-rc.2", "1.10.0-rc.10", "1.10.0", "2.0.0"]
    assert all(precedence(older) < precedence(newer) for older, newer in pairwise(ordered))
