from dataclasses import replace

import numpy as np
import pytest

from eyeset import dilate
from eyeset.evaluation import pairing
from eyeset.evaluation.error_rates import Tally
from eyeset.eye.geometry import Geometry
from tests.building import dataset_of


@pytest.mark.parametrize(
    ("genuine", "impostor", "eer"),
    [
        ([0.1, 0.2], [0.4, 0.5], 0),
        ([0.1, 0.2, 0.3, 0.45], [0.4, 0.5, 0.5, 0.5], 0.25),
        ([0.3], [0.3], 0.5),
        ([0.5], [0.1], 1),
        ([0.1, np.nan], [0.4, 0.5], 0.5),
    ],
)
def test_worked_equal_error_rates(genuine, impostor, eer):
    assert Tally.of(np.array(genuine), np.array(impostor)).eer() == pytest.approx(eer)


def test_two_normal_distributions_give_the_textbook_rate():
    rng = np.random.default_rng(0)
    tally = Tally.of(rng.normal(0.3, 0.05, 100_000), rng.normal(0.4, 0.05, 100_000))
    assert tally.eer() == pytest.approx(0.1587, abs=0.003)


def test_all_pairs_are_scored_once_and_two_eyes_are_two_irises(cli, infrared, monkeypatch):
    monkeypatch.setattr(pairing, "_BLOCK", 32)
    scored = cli("match", infrared.path, "--json").facts
    assert (scored["genuine"], scored["impostor"]) == (20 * 6, 80 * 79 // 2 - 20 * 6)
    assert scored["eer"] < 0.15


def test_derived_rows_and_uncoded_rows_are_accounted_for(cli, infrared, tmp_path):
    first, second, other = infrared[0], infrared[2], infrared[4]
    lost = replace(infrared[1], geometry=Geometry())
    rows = [first, dilate(first, 0.6), dilate(first, 0.3), second, other, lost]
    scored = cli("match", dataset_of(rows, tmp_path).path, "--json").facts
    assert (scored["genuine"], scored["impostor"], scored["not_encoded"]) == (3, 4, 1)


def test_eyes_that_have_only_a_code_are_still_two_irises(cli, infrared, tmp_path):
    rows = [replace(eye, eye=None).noting(eye_code=eye.eye) for eye in infrared.take(range(8))]
    scored = cli("match", dataset_of(rows, tmp_path).path, "--json").facts
    assert (scored["genuine"], scored["impostor"]) == (12, 16)


def test_one_eye_alone_is_told_what_it_lacks(cli, infrared, tmp_path):
    result = cli("match", dataset_of(list(infrared.take(range(4))), tmp_path).path)
    assert result.status == 2 and "two different eyes" in result.err
