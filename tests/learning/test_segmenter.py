from dataclasses import replace

import numpy as np
import pytest
import torch

import eyeset
from eyeset.eye.picture import Picture
from eyeset.generators.masks import Masks
from eyeset.generators.pix2pix.fit import FitPix2Pix
from eyeset.generators.pix2pix.synthesize import Synthesize
from eyeset.networks import checkpoints
from eyeset.networks.design import Design
from eyeset.steps import frames
from eyeset.training.lessons import Lessons
from eyeset.training.loss import segmentation_loss
from eyeset.training.schedule import Schedule
from eyeset.training.train import Train
from tests.building import contents, dataset_of

QUICK = {"size": 64, "width": 2, "steps": 2}


@pytest.fixture(scope="module")
def model(infrared, tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    Train(dataset=infrared.path, size=96, width=8, steps=200, learning_rate=0.01).run(path)
    return path


def changed(dataset, path, **fields):
    return dataset_of([replace(sample, **fields) for sample in dataset], path).path


def test_it_learns_to_segment_people_it_has_not_seen(cli, infrared, model):
    scored = cli("evaluate", infrared.path, "--model", model, "--json").facts
    assert scored["frames"] == sum(row["frames"] for row in scored["by_dilation"]) == 16
    assert min(scored["iou"].values()) > 0.7
    assert scored["subject_disjoint"]
    assert "rendered" in scored["notes"][0] and "small" in scored["notes"][1]


def test_the_loss_does_not_blame_a_label_that_is_possible():
    def loss(label, possible):
        logits = 20 * torch.eye(4)[label].view(1, 4, 1, 1).expand(1, 4, 4, 4)
        return segmentation_loss(logits, torch.full((1, 4, 4), possible, dtype=torch.uint8)).item()

    assert loss(1, 0b0011) == loss(0, 0b0011) == pytest.approx(0, abs=1e-5)
    assert loss(1, 0b0001) > 10


def test_frames_beyond_the_cache_train_the_same_model(infrared, tmp_path, monkeypatch):
    Train(dataset=infrared.path, **QUICK).run(tmp_path / "cached")
    monkeypatch.setattr(frames, "_CACHE_BYTES", 20_000)
    Train(dataset=infrared.path, **QUICK).run(tmp_path / "streamed")
    assert contents(tmp_path / "cached") == contents(tmp_path / "streamed")


def test_a_stopped_run_goes_on_to_the_same_bytes(infrared, tmp_path, monkeypatch, capsys):
    train = Train(dataset=infrared.path, size=64, width=8, steps=6)
    train.run(tmp_path / "unbroken")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(checkpoints, "SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        rate = Schedule.rate
        patch.setattr(Schedule, "rate", lambda self, step: rate(self, step) / (step != 4))
        train.run(tmp_path / "resumed")
    train.run(tmp_path / "resumed")
    assert "Resuming after step 3" in capsys.readouterr().err
    assert contents(tmp_path / "resumed") == contents(tmp_path / "unbroken")
    assert not contents(tmp_path / "cache")


def test_a_few_real_masks_get_their_share_of_the_steps(infrared, tmp_path):
    blank = Picture(np.zeros((192, 256), np.uint8))
    real = changed(infrared.take([0]), tmp_path, origin="real", labels=blank)
    design = Design(network="unet", width=2, size=64, channels=1, regions=("iris",))
    batch = Lessons([eyeset.open(real), infrared], design, 0.25).batch(
        200, np.random.default_rng(0)
    )
    assert 35 < sum((possible == 1).all() for _, possible in batch) < 65


def test_a_training_subject_is_refused(cli, infrared, model, tmp_path):
    moved = changed(infrared.where("split = 'train'").take([0]), tmp_path, split="test")
    result = cli("evaluate", moved, "--model", model)
    assert result.status == 1 and "was fitted on subject 0" in result.err


def test_a_subject_behind_a_generator_is_refused(cli, infrared, tmp_path):
    leaky = changed(infrared.where("split = 'test'"), tmp_path / "leaky", split="train")
    FitPix2Pix(dataset=leaky, size=32, width=2, steps=1).run(tmp_path / "g")
    Masks(count=2).run(tmp_path / "masks")
    Synthesize(dataset=tmp_path / "masks", model=tmp_path / "g", min_agreement=0).run(
        tmp_path / "synthetic"
    )
    Train(dataset=tmp_path / "synthetic", **QUICK).run(tmp_path / "model")
    assert cli("evaluate", infrared.path, "--model", tmp_path / "model").status == 1
    assert (
        cli("evaluate", infrared.path, "--model", tmp_path / "model", "--split", "val").status == 0
    )


def test_equal_ids_of_an_unnamed_population_stop_and_ask(cli, infrared, model, tmp_path):
    rows = infrared.where("split = 'train'").take([0])
    unnamed = changed(rows, tmp_path / "a", split="test", population="unnamed-1")
    result = cli("evaluate", unnamed, "--model", model)
    assert result.status == 2 and "--population" in result.err


def test_without_subjects_the_result_says_so_and_seen_frames_are_refused(cli, infrared, tmp_path):
    anonymous = [replace(eye, subject=None, group=f"g{eye.subject}") for eye in infrared]
    dataset = dataset_of(anonymous, tmp_path / "ds")
    Train(dataset=dataset.path, **QUICK).run(tmp_path / "model")
    result = cli("evaluate", dataset.path, "--model", tmp_path / "model")
    assert result.status == 0 and "not known to be subject-disjoint" in result.out

    regrouped = changed(
        dataset.where("split = 'train'"), tmp_path / "again", split="test", group="x"
    )
    assert cli("evaluate", regrouped, "--model", tmp_path / "model").status == 1


def test_a_model_is_scored_only_on_the_regions_that_it_was_shown(cli, infrared, tmp_path):
    rings = [
        replace(eye, labels=Picture(eye.mask * (eye.mask == 2)), regions=("iris",))
        for eye in infrared
    ]
    Train(dataset=dataset_of(rings, tmp_path / "ds").path, **QUICK).run(tmp_path / "model")
    scored = cli("evaluate", infrared.path, "--model", tmp_path / "model", "--json").facts
    assert set(scored["iou"]) == {"background", "iris", "iris_with_pupil"}


def test_a_set_without_masks_is_told_so(cli, infrared, tmp_path):
    bare = changed(infrared.take([0]), tmp_path / "bare", labels=None, regions=())
    result = cli("train", bare, "--out", tmp_path / "out")
    assert result.status == 2 and "needs masks" in result.err
