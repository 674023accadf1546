"""What users have stored must always open. The files under stored/ are never written again."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import eyeset
from eyeset.networks.segmenter import Segmenter
from eyeset.pipeline import withdrawals
from eyeset.pipeline.git import commit, git
from tests.building import contents, dataset_of

FORMAT_1 = Path(__file__).parent / "stored/format-1"


def test_a_format_1_dataset_opens_whole():
    dataset = eyeset.open(FORMAT_1 / "dataset")
    assert dataset.column("id") == ["001_L_nir-a_1", "001_R_nir-a_1", "002_L_nir-a_1"]
    assert dataset.column("split") == ["train", "train", "test"]
    assert [sample.image.sum() for sample in dataset] == [852250, 779063, 1093645]
    assert np.bincount(dataset[0].mask.ravel()).tolist() == [6120, 332, 412, 48]
    assert dataset[0].geometry.iris == (54.304, 41.727, 12.718)
    assert dataset.rejected.empty


def test_a_format_1_model_still_finds_the_iris():
    eye = eyeset.open(FORMAT_1 / "dataset")[0]
    found, true = Segmenter.load(FORMAT_1 / "model").segment(eye.image).mask >= 2, eye.mask >= 2
    assert (found & true).sum() / (found | true).sum() > 0.7


@pytest.mark.parametrize("name", ["dataset", "model", "priors", "pix2pix", "sensor", "export"])
def test_each_keeps_the_digest_that_its_children_and_releases_know_it_by(cli, name):
    written = json.loads((FORMAT_1 / name / "manifest.json").read_bytes())["digest"]
    assert cli("info", FORMAT_1 / name, "--verify", "--json").facts["digest"] == written


def generated(cli, use, source, model, out, *options):
    result = cli(use, source, "--model", FORMAT_1 / model, "--out", out, *options)
    assert result.status == 0, result.err
    return eyeset.open(out)


def test_format_1_priors_still_give_masks(cli, tmp_path):
    masks = generated(cli, "masks-like", FORMAT_1 / "dataset", "priors", tmp_path, "--count", 2)
    assert [(s.mask.shape, np.unique(s.mask).tolist()) for s in masks] == 2 * [
        ((72, 96), [0, 1, 2, 3])
    ]


def test_a_format_1_pix2pix_still_paints_dark_pupils_in_lighter_skin(cli, tmp_path):
    source = FORMAT_1 / "dataset"
    eye = generated(cli, "synthesize", source, "pix2pix", tmp_path, "--min-agreement", 0)[0]
    assert eye.image.shape == (72, 96)
    assert np.median(eye.image[eye.mask == 3]) + 40 < np.median(eye.image[eye.mask == 0])


def test_a_format_1_translator_still_carries_a_probe(cli, tmp_path):
    probe = replace(eyeset.open(FORMAT_1 / "dataset")[2], sensor="nir-b")
    probes = dataset_of([probe], tmp_path / "probes")
    [strip] = generated(cli, "hallucinate", probes.path, "sensor", tmp_path / "out")
    assert (strip.origin, strip.image.shape) == ("hallucinated", (8, 64))
    assert strip.image[strip.mask > 0].mean() == pytest.approx(78, abs=3)


def test_a_format_1_export_comes_back_as_its_dataset(cli, tmp_path):
    assert cli("ingest", FORMAT_1 / "export", "--out", tmp_path).status == 0
    for back, eye in zip(eyeset.open(tmp_path), eyeset.open(FORMAT_1 / "dataset"), strict=True):
        assert (back.subject, back.split, back.origin) == (eye.subject, eye.split, "rendered")
        assert np.array_equal(back.image, eye.image) and np.array_equal(back.mask, eye.mask)


def test_a_format_1_release_still_arrives(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (record := Path("releases/eyes/1.0.0")).mkdir(parents=True)
    shutil.copy(FORMAT_1 / "release.json", record)
    git("init", "--quiet")
    commit("Release", record)
    git("tag", "eyes@v1.0.0")
    for name, file in json.loads((record / "release.json").read_bytes())["files"].items():
        (folder := Path("store/files/md5", file["md5"][:2])).mkdir(parents=True, exist_ok=True)
        shutil.copy(FORMAT_1 / "dataset" / name, folder / file["md5"][2:])
    pulled = eyeset.open("eyes@1.0.0", repo=tmp_path, remote=str(tmp_path / "store"))
    assert contents(FORMAT_1 / "dataset").items() <= contents(pulled.path).items()


def test_a_format_1_withdrawal_still_finds_its_person():
    [withdrawal] = withdrawals.parse((FORMAT_1 / "withdrawn.json").read_bytes())
    table = eyeset.open(FORMAT_1 / "dataset").table
    by_id = replace(withdrawal.marks, images=frozenset())
    assert by_id.rows(table, "eyes").tolist() == [False, False, True]
