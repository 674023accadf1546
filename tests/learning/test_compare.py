from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from eyeset.comparison import experiments
from eyeset.comparison.arms import Arm
from eyeset.comparison.statistics import estimate
from eyeset.comparison.step import Compare
from eyeset.datasets.people import People
from eyeset.eye.picture import Picture
from eyeset.generators.render.step import Render
from eyeset.training.schedule import Schedule
from tests.building import dataset_of

QUICK = ("--size", 64, "--width", 2, "--steps", 2, "--seeds", 2)


@pytest.fixture(scope="module")
def eyes(tmp_path_factory):
    path = tmp_path_factory.mktemp("compare") / "eyes"
    Render(subjects=6, captures=1, width=128, height=96, test=0.35, val=0.15).run(path)
    return path


def test_with_one_seed_and_one_frame_a_person_it_is_a_paired_t_test():
    gains = np.random.default_rng(0).normal(0.01, 0.03, 12)
    found, expected = estimate(gains[None], np.arange(12)), ttest_1samp(gains, 0)
    assert found.p == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_seeds_and_people_that_differ_by_luck_are_seldom_called_a_gain():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(6), 20)

    def trial(gain):
        luck = rng.normal(0, 1, (3, 1)) + rng.normal(0, 1, 6)[people] + rng.normal(0, 1, (3, 120))
        return estimate(gain + luck, people).p < 0.05

    assert np.mean([trial(0) for _ in range(300)]) < 0.08
    assert np.mean([trial(4) for _ in range(50)]) > 0.9


def test_one_person_gives_no_interval():
    assert estimate(np.array([[0.5, 0.7, np.nan]]), np.array(["a", "a", "b"])) == (0.6, *[None] * 3)


def test_the_schedule_waits_for_the_plateau_and_then_falls_to_zero():
    schedule, step = Schedule(10_000, patient=True), 0
    while step < schedule.end:
        step += 1
        if schedule.checks_at(step):
            schedule.curve.append({"step": step, "loss": 1 - min(step, 600) / 1000})
    assert (schedule.plateau, schedule.end) == (900, 1200)
    assert schedule.rate(900) == 1 and 0 < schedule.rate(1200) < 0.01


def test_it_tells_good_masks_from_wrong_ones(cli, infrared, tmp_path):
    wrong = [replace(eye, labels=Picture(np.roll(eye.mask, 70, 0))) for eye in infrared]
    shifted = dataset_of(wrong, tmp_path / "shifted").path
    sizes = ("--size", 64, "--width", 4, "--steps", 70, "--seeds", 2, "--learning-rate", 0.02)
    options = ("--instead", shifted, "--by", "sensor", "--out", tmp_path / "out", "--json")
    result = cli("compare", infrared.path, *sizes, *options).facts
    right, bad, *by_sensor = result["table"]
    assert (right["arm"], bad["arm"]) == ("eyes", "shifted")
    assert bad["gain"] == pytest.approx(bad["score"] - right["score"], abs=2e-4)
    assert bad["gain"] < -0.3
    assert [(row["value"], row["frames"]) for row in by_sensor[::2]] == [("nir-a", 8), ("nir-b", 8)]
    assert all(0 <= row["score_low"] <= row["score_high"] <= 1 for row in result["table"])
    assert "Short of their plateau" in result["notes"][-1]
    frames = pd.read_parquet(tmp_path / "out/frames.parquet")
    assert frames.groupby("arm").score.mean()["eyes"] == pytest.approx(right["score"], abs=1e-4)
    assert (tmp_path / "out/comparison.png").read_bytes().startswith(b"\x89PNG")


def test_an_arm_that_learns_from_a_test_subject_is_refused(cli, infrared, tmp_path):
    leaked = [replace(eye, split="train") for eye in infrared.in_splits("test")]
    result = cli("compare", infrared.path, "--add", dataset_of(leaked, tmp_path / "leak").path)
    assert result.status == 1 and "`with leak`" in result.err and "fitted on subject" in result.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "name what to compare"),
        (("--experiment", "dilation", "--by", "glases"), "Did you mean `glasses`"),
        (("--experiment", "rendered", "--network", "fcn"), "shipped model's network"),
        (("--experiment", "repair", "--pretrained"), "no pretrained encoder"),
    ],
)
def test_a_mistake_is_named_before_any_training(cli, eyes, options, cause):
    result = cli("compare", eyes, *options)
    assert result.status == 2 and cause in result.err


@pytest.mark.parametrize(
    ("experiment", "options", "last_arm"),
    [
        ("dilation", QUICK, "with dilation"),
        ("repair", QUICK, "repaired masks"),
        ("rendered", QUICK[4:], "rendered + 10 masks"),
    ],
)
def test_the_ready_made_experiments_run(cli, eyes, experiment, options, last_arm):
    table = cli("compare", eyes, "--experiment", experiment, *options, "--json").facts["table"]
    assert table[-1]["arm"] == last_arm and "gain" in table[-1]
    assert (table[-1]["column"] == "dilation") == (experiment == "dilation")


def test_the_generated_experiment_adds_four_images_for_each(cli, eyes, monkeypatch):
    tiny = partial(experiments.FitPix2Pix, size=32, width=2, steps=1, refining=1)
    monkeypatch.setattr(experiments, "FitPix2Pix", tiny)
    monkeypatch.setattr(experiments, "Synthesize", partial(experiments.Synthesize, min_agreement=0))
    learn, sizes = Compare.learn, []

    def noting_sizes(self, network, parts, *rest):
        sizes.append([len(part) for part in parts])
        return learn(self, network, parts, *rest)

    monkeypatch.setattr(Compare, "learn", noting_sizes)
    assert "with generated" in cli("compare", eyes, "--experiment", "generated", *QUICK).out
    assert sizes == [[6], [6], [6, 24], [6, 24]]


def test_a_few_masks_are_spread_over_people_and_differ_by_seed(infrared):
    arm = Arm("few", (infrared.in_splits("train"),), few=7)
    (one,), (other,) = arm.rows(0), arm.rows(1)
    assert len(People.of(one.table).subjects["rendered-0"]) == len(one) == 7
    assert one.column("id") != other.column("id")


@pytest.mark.parametrize("network", ["resnet-unet", "deeplab", "fcn"])
def test_library_networks_train_and_load(cli, eyes, tmp_path, network):
    options = ("--network", network, "--size", 64, "--steps", 1, "--batch", 2)
    assert cli("train", eyes, *options, "--out", tmp_path, "--json").facts["parameters"] > 1e7
    assert cli("evaluate", eyes, "--model", tmp_path, "--split", "val", "--json").facts["frames"]
