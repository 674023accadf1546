from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

import eyeset
from eyeset.eye.geometry import Geometry
from eyeset.generators.render.noise import smooth_noise
from eyeset.generators.render.step import Render
from eyeset.generators.sensor.dictionary import CoupledDictionary, best_turns, hallucinate, texture
from eyeset.generators.sensor.omp import omp
from tests.building import dataset_of


def strips(seed, count=6):
    rng = np.random.default_rng(seed)
    return np.stack([120 + 20 * smooth_noise(rng, (30, 180), (1, 1.5)) for _ in range(count)])


@pytest.mark.parametrize("sparsity", [1, 5, 12])
def test_omp_agrees_with_scikit_learn(sparsity):
    rng = np.random.default_rng(0)
    atoms, signals = rng.normal(size=(60, 40)), rng.normal(size=(25, 40))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    expected = orthogonal_mp(atoms.T, signals.T, n_nonzero_coefs=sparsity).T
    np.testing.assert_allclose(
        omp(atoms @ atoms.T, signals @ atoms.T, sparsity), expected, atol=1e-9
    )


def test_omp_stops_at_a_repeated_atom_or_an_empty_signal():
    assert omp(np.ones((2, 2)), np.array([[3.0, 3.0], [0, 0]]), 5).tolist() == [[3, 0], [0, 0]]


def test_alignment_undoes_a_turn():
    assert best_turns(np.roll(strips(0), 4, axis=2), strips(0)).tolist() == [-4] * 6


def test_a_dictionarys_own_probe_becomes_its_gallery_twin():
    dictionary = CoupledDictionary(gallery=strips(1), probe=strips(2))
    made = hallucinate(np.roll(dictionary.probe, 3, axis=2), dictionary, 17, 4, 5)
    twins = np.roll(dictionary.gallery, 3, axis=2)
    np.testing.assert_allclose(texture(made), texture(twins), atol=0.01)


def test_equal_sensors_give_a_dictionary_strip_back():
    same = strips(1)
    np.testing.assert_allclose(
        hallucinate(same, CoupledDictionary(same, same), 9, 7, 3), same, atol=0.01
    )


def test_probes_are_carried_over_and_both_populations_are_reported(cli, tmp_path):
    Render(subjects=10, width=256, height=192, sensors=("nir-a", "nir-d")).run(tmp_path / "ds")
    infrared = eyeset.open(tmp_path / "ds")
    fitted = cli("fit", "sensor", infrared.path, "--out", tmp_path / "g", "--json").facts
    assert (fitted["gallery"], fitted["probe"], fitted["pairs"]) == ("nir-a", "nir-d", 14)
    cli("hallucinate", infrared.path, "--model", tmp_path / "g", "--out", tmp_path / "probes")
    probes = eyeset.open(tmp_path / "probes")
    assert (len(probes), len(probes.rejected), probes[0].image.shape) == (26, 14, (30, 180))
    assert (probes.index.in_dictionary == (probes.index.split == "train")).all()

    scored = cli("match", infrared.path, "--probes", probes.path, "--json").facts
    closed, unseen = scored["closed_set"], scored["unseen"]
    assert (closed["genuine"], closed["impostor"]) == (14 * 2, 14 * 38)
    assert (unseen["genuine"], unseen["impostor"]) == (12 * 2, 12 * 38)
    assert closed["eer"] < closed["untouched_eer"]
    assert scored["eer"] == unseen["eer"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sensor": "one"}, "a second sensor"),
        ({"sensor": None}, "a second sensor"),
        ({"subject": None}, "subject ids"),
        ({"labels": None, "geometry": Geometry()}, "masks"),
    ],
)
def test_what_a_set_lacks_is_named(cli, infrared, tmp_path, change, cause):
    rows = infrared.where("split = 'train'").take(range(4))
    lacking = dataset_of([replace(sample, **change) for sample in rows], tmp_path / "ds")
    result = cli("fit", "sensor", lacking.path, "--out", tmp_path / "g")
    assert result.status == 2 and f"needs {cause}" in result.err
