import shlex
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import eyeset
from eyeset.curation.priority import most_worth_labelling
from eyeset.datasets.manifest import Manifest
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture, resize, resize_labels
from eyeset.eye.regions import REGIONS
from eyeset.generators.render.step import Render
from eyeset.networks.design import SHIPPED
from eyeset.networks.labeller import labelled, relabelled
from eyeset.networks.segmenter import Segmentation
from tests.building import dataset_of


def bare(sample, image=None):
    picture = sample.picture if image is None else Picture(image)
    nothing = {"labels": None, "regions": (), "label_source": None, "geometry_source": None}
    return replace(sample, picture=picture, geometry=Geometry(), **nothing)


def iris_iou(one, other):
    return ((one >= 2) & (other >= 2)).sum() / ((one >= 2) | (other >= 2)).sum()


def test_the_shipped_model_is_small_and_has_seen_no_photograph():
    manifest = Manifest.read(SHIPPED, "model")
    assert manifest.verified(SHIPPED, "weights.safetensors").stat().st_size < 3_000_000
    assert not manifest.real and manifest.licence == ["CC0-1.0"]


@pytest.mark.parametrize("spectrum", ["infrared", "colour"])
def test_it_finds_the_masks_and_circles_of_people_it_has_not_seen(spectrum):
    eyes = Render(spectrum=spectrum, glancing=0, width=320, height=240)
    for truth in map(eyes.make, range(0, 48, 9)):
        found = labelled(bare(truth))
        assert iris_iou(found.mask, truth.mask) > 0.9
        assert found.geometry.iris == pytest.approx(truth.geometry.iris, abs=2.5)
        assert found.label_source == "model" and found.extra["label_confidence"] > 0.7


@pytest.mark.parametrize("size", [(64, 48), (333, 251), (3000, 2250)])
def test_the_image_may_be_of_any_size(colour_eye, size):
    found = labelled(bare(colour_eye, resize(colour_eye.image, size)))
    assert iris_iou(found.mask, resize_labels(colour_eye.mask, size)) > 0.85


def test_a_small_eye_in_a_large_frame_is_found(colour_eye):
    margins = ((300, 1100), (1700, 300))
    image = np.pad(colour_eye.image, (*margins, (0, 0)), mode="edge")
    found = labelled(bare(colour_eye, image))
    assert iris_iou(found.mask, np.pad(colour_eye.mask, margins)) > 0.9


def eyeless():
    rng = np.random.default_rng(0)
    yield np.zeros((480, 640), np.uint8)
    yield np.full((200, 200, 3), 255, np.uint8)
    yield rng.integers(0, 256, (240, 320, 3), np.uint8)
    yield np.tile(np.arange(256, dtype=np.uint8), (200, 1))
    yield cv2.putText(np.full((240, 320), 230, np.uint8), "no signal", (20, 130), 0, 1.6, 0, 3)
    yield from (np.full(shape, 90, np.uint8) for shape in ((1, 1), (3, 5000), (5000, 2)))


@pytest.mark.parametrize("image", list(eyeless()), ids=lambda image: str(image.shape))
def test_an_image_with_no_eye_gets_no_mask(colour_eye, image):
    found = labelled(bare(colour_eye, image))
    assert (found.mask, found.geometry, found.extra["label_confidence"]) == (None, Geometry(), 0)


def test_a_pupil_that_the_model_did_not_draw_is_unknown(colour_eye):
    found = Segmentation(np.minimum(colour_eye.mask, 2), 0.9)
    model = SimpleNamespace(segment=lambda _: found, design=SimpleNamespace(regions=REGIONS))
    assert relabelled(bare(colour_eye), model).regions == ("sclera", "iris")


def test_circles_that_were_given_are_kept(colour_eye):
    given = Circle(1, 2, 3)
    eye = replace(bare(colour_eye), geometry=Geometry(iris=given), geometry_source="provided")
    found = labelled(eye)
    assert found.geometry.iris == given and found.geometry.pupil


def test_label_keeps_masks_reports_no_eye_and_ranks_training_frames(cli, infrared, tmp_path):
    train, test = (list(infrared.in_splits(split).take(range(4))) for split in ("train", "test"))
    blank = bare(train[1], np.zeros((90, 120), np.uint8))
    rows = [train[0], blank, *map(bare, train[2:] + test)]
    source = dataset_of(rows, tmp_path / "ds")
    result = cli("label", source.path, "--out", tmp_path / "out")
    assert "not ground truth" in result.out and f"No eye in 1 image: {blank.id}" in result.out

    made = eyeset.open(tmp_path / "out")
    assert made.column("label_source") == ["exact", None] + ["model"] * 6
    assert made.column("mask_sha256")[0] == source.column("mask_sha256")[0]
    assert made.column("image_sha256") == source.column("image_sha256")
    ranks = made.column("label_priority")
    assert sorted(ranks[2:4]) == [1, 2] and ranks[:2] + ranks[4:] == [None] * 6
    findings = pd.read_parquet(tmp_path / "out/findings.parquet")
    assert findings[["id", "check"]].to_numpy().tolist() == [[blank.id, "no_eye"]]

    cli("label", made.path, "--overwrite", "--out", tmp_path / "again")
    assert eyeset.open(tmp_path / "again").column("label_source")[0] == "model"


def test_the_documented_walk_teaches_the_model_from_corrected_masks(
    cli, infrared, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    eyes = list(infrared.in_splits("train").take(range(0, 24, 2)))
    dataset_of(map(bare, eyes), tmp_path / "photos")
    cli("label", "photos", "--out", "labelled")
    page = (Path(__file__).parents[2] / "docs/label.md").read_text()
    walk = page.partition("## Teaching")[2].replace("--steps 300", "--steps 2").splitlines()
    for command in (line for line in walk if line.startswith("eyeset ")):
        assert not cli(*shlex.split(command, comments=True)[1:]).status, command
        if "export" in command:
            for eye in eyes:
                if (path := Path(f"to-correct/masks/{eye.id}.png")).exists():
                    cv2.imwrite(str(path), eye.mask)
    assert (
        sorted(eyeset.open("relabelled").column("label_source"))
        == ["model"] * 2 + ["provided"] * 10
    )


def test_twin_frames_are_not_both_worth_labelling():
    looks = np.array([[0.0, 0], [0, 0.01], [5, 5], [9, 0]])
    assert most_worth_labelling(np.array([0.5, 0.51, 0.8, 0.99]), looks, 2) == [0, 2]


def test_training_can_start_from_the_shipped_model(cli, infrared, tmp_path):
    assert not cli(
        "train", infrared.path, "--start", "shipped", "--steps", 2, "--out", tmp_path
    ).err
    scored = cli("evaluate", infrared.path, "--model", tmp_path, "--by", "eye", "--json").facts
    assert scored["iou"]["iris"] > 0.85
    assert [group["frames"] for group in scored["by"]["eye"].values()] == [8, 8]

    before, after = (load_file(model / "weights.safetensors") for model in (SHIPPED, tmp_path))
    same = {name for name in before if np.array_equal(before[name], after[name])}
    assert {name for name in before if "running" in name} <= same < {*before}

    clash = cli("train", infrared.path, "--start", "shipped", "--width", 8, "--out", tmp_path)
    assert clash.status == 2 and "comes from the model" in clash.err
