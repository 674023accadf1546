import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.linalg import sqrtm

from eyeset.evaluation.realism import frechet_distance, kernel_distance
from eyeset.eye.picture import Picture
from eyeset.networks.tensors import WEIGHTS, save_weights, seeded
from tests.building import dataset_of


def test_the_frechet_distance_is_the_textbook_formula():
    rng = np.random.default_rng(0)
    one, other = (rng.normal(size=(rows, 6)) @ rng.normal(size=(6, 6)) + 1 for rows in (50, 80))
    a, b = np.cov(one.T), np.cov(other.T)
    expected = np.square(one.mean(0) - other.mean(0)).sum() + np.trace(a + b - 2 * sqrtm(a @ b))
    assert frechet_distance(one, other) == pytest.approx(expected.real)


def test_it_is_exact_with_fewer_rows_than_features():
    rows = np.random.default_rng(0).normal(size=(10, 500))
    assert frechet_distance(rows, rows[::-1] + 0.1) == pytest.approx(500 * 0.1**2)


def test_the_kernel_distance_is_unbiased_and_its_error_covers_its_spread():
    rng = np.random.default_rng(0)
    runs = np.array([kernel_distance(*rng.normal(size=(2, 40, 8))) for _ in range(400)])
    assert abs(runs[:, 0].mean()) < 3 * runs[:, 0].std() / 20
    assert 1 < runs[:, 1].mean() / runs[:, 0].std() < 1.7
    # Between two points, it is k(a, a) + k(b, b) - 2 k(a, b).
    assert kernel_distance(np.ones((2, 4)), np.zeros((3, 4))) == (8 + 1 - 2, 0)


def test_blurred_eyes_are_further_from_a_set_than_its_other_half(cli, infrared, tmp_path):
    one, other = (infrared.take(range(start, 80, 4)) for start in (0, 2))
    blurred = (replace(s, picture=Picture(cv2.GaussianBlur(s.image, (0, 0), 4))) for s in other)
    sets = [
        dataset_of(rows, tmp_path / str(n)).path for n, rows in enumerate((one, other, blurred))
    ]
    same, near, far = (
        cli("fid", sets[0], s, "--network", "untrained", "--json").facts for s in sets
    )
    assert same["fid"] == pytest.approx(0, abs=1e-6)
    assert far["fid"] > near["fid"] > 0 and far["kid"] > near["kid"]
    assert (far["weights"], far["images"]) == ("an untrained network, seed 0", [20, 20])


def test_inception_reads_a_copy_of_its_weights_and_names_them(cli, infrared, tmp_path):
    timm = pytest.importorskip("timm")
    with seeded(0):
        save_weights(timm.create_model("inception_v3"), tmp_path)
    command = ("fid", infrared.path, infrared.path, "--limit", 2, "--weights")
    assert "the given Inception v3 weights, sha256 " in cli(*command, tmp_path / WEIGHTS).out
    (tmp_path / WEIGHTS).write_text("not weights")
    assert "is not the model.safetensors" in cli(*command, tmp_path / WEIGHTS).err


def test_without_timm_the_cure_is_named(cli, infrared, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    result = cli("fid", infrared.path, infrared.path)
    assert result.status == 2 and "[networks]" in result.err
