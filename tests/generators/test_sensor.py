from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

import eyeset
from eyeset.eye.alignment import fidelity, standardised, turns_to, turns_to_any
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS
from eyeset.eye.sample import Sample
from eyeset.eye.strip import Strip
from eyeset.generators.sensor.dictionary import Dictionary
from eyeset.generators.sensor.eigeniris import Eigeniris
from eyeset.generators.sensor.method import Textures
from eyeset.generators.sensor.network import Network
from eyeset.generators.sensor.omp import omp
from eyeset.generators.sensor.wiener import Wiener
from tests.building import dataset_of

QUICK = ("--steps", 2, "--stride", 8)


def field(rng, shape, grain):
    noise = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), grain)
    return noise / noise.std()


def textures(seed, count=6):
    rng = np.random.default_rng(seed)
    values = standardised(np.stack([field(rng, (20, 240), 1.5) for _ in range(count)]))
    return Textures(values, np.ones(values.shape, bool))


def two_sensors(folder, difference, people=10):
    """Irises as plain fields of noise, so that nothing but `difference` tells `new` from `old`."""
    rng, rows = np.random.default_rng(0), []
    for number in range(2 * people):
        pattern, other = field(rng, (128, 128), 2), field(rng, (128, 128), 2)
        looks = {"old": (pattern, 0.3)}
        looks["new"] = {
            "none": (pattern, 0.3),
            "blur": (cv2.GaussianBlur(pattern, (0, 0), 7), 0.5),
            "wavelength": (0.2 * pattern + other, 0.3),
        }[difference]
        for (sensor, (seen, noise)), session in ((a, b) for a in looks.items() for b in "12"):
            image = 120 + 4 * (seen + noise * rng.standard_normal(seen.shape))
            rows.append(
                Sample(
                    f"{number}-{sensor}-{session}",
                    Picture(image.clip(0, 255).astype(np.uint8)),
                    Picture(np.full(seen.shape, IRIS, np.uint8)),
                    ("iris",),
                    Geometry(Circle(64, 64, 20), Circle(64, 64, 60)),
                    population="made-up",
                    subject=str(number // 2),
                    eye="LR"[number % 2],
                    sensor=sensor,
                    split="train" if number < 2 * (people - 3) else "test",
                    origin="rendered",
                )
            )
    return dataset_of(rows, folder / f"{difference}-{people}").path


@pytest.fixture
def carried(cli, tmp_path):
    """Fit, hallucinate and match. Gives the fit's facts, the probes, and the match's facts."""

    def run(path, *options):
        model, out = tmp_path / "g", tmp_path / "probes"
        fit = cli(
            "fit", "sensor", path, "--gallery", "old", *QUICK, *options, "--out", model, "--json"
        )
        assert cli("hallucinate", path, "--model", model, "--out", out).status == 0
        return fit.facts, eyeset.open(out), cli("match", path, "--probes", out, "--json").facts

    return run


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
    own = textures(0).values
    turned = np.roll(own, 4, axis=2)
    assert turns_to(turned, own).tolist() == turns_to_any(turned, own[::-1]).tolist() == [-4] * 6


@pytest.mark.parametrize("method", [Dictionary(17, 4, 5), Dictionary(9, 7, 3), Eigeniris()])
def test_an_enrolled_probe_becomes_its_gallery_twin(method):
    probes, gallery = textures(1), textures(2)
    turned = probes._replace(values=np.roll(probes.values, 3, axis=2))
    made = method.carry(method.fit(probes, gallery), turned)
    np.testing.assert_allclose(made, np.roll(gallery.values, 3, axis=2), atol=0.02)


@pytest.mark.parametrize("method", [Wiener(), Network(steps=10, seed=0)])
def test_learned_methods_denoise_irises_that_they_never_saw(method):
    def noisy(clean):
        noise = np.random.default_rng(3).standard_normal(clean.values.shape, np.float32)
        return clean._replace(values=standardised(clean.values + 2 * noise))

    strangers = textures(2)
    made = method.carry(method.fit(noisy(textures(1)), textures(1)), noisy(strangers))
    assert (noisy(strangers).values * strangers.values).mean() < 0.5
    assert (standardised(made) * strangers.values).mean() > 0.6


def test_fidelity_is_measured_only_where_both_strips_are_valid():
    true = Strip(120 + 20 * textures(0).values, textures(0).valid)
    hidden = np.broadcast_to(np.arange(240) < 40, true.grey.shape)
    found = fidelity(Strip(np.where(hidden, 0, true.grey + 5), ~hidden), true)
    assert (found.mse, found.psnr) == pytest.approx((25, 34.15), abs=0.01)
    assert 0.95 < found.ssim < 1


def test_blur_is_undone_for_both_populations(carried, cli, tmp_path):
    path = two_sensors(tmp_path, "blur", 15)
    fit, probes, scored = carried(path)
    assert fit["method"] in ("filter", "network") and set(probes.index.origin) == {"hallucinated"}
    assert (probes.index.in_dictionary == (probes.index.split == "train")).all()
    assert list(probes.index.parent) == eyeset.open(path).where("sensor = 'new'").column("id")
    assert probes[0].image.shape == probes[0].mask.shape == (20, 240)
    assert (scored["unseen"]["genuine"], scored["closed_set"]["genuine"]) == (6 * 4, 24 * 4)
    for facts in (scored["unseen"], scored["closed_set"]):
        assert facts["eer"] <= facts["untouched_eer"]
        assert facts["d_prime"] > facts["untouched_d_prime"] and 0 < facts["ssim"] < 1
    assert scored["eer"] == scored["unseen"]["eer"]

    shown = cli("match", path, "--probes", probes.path, "--out", tmp_path / "report")
    assert "FMR at the untouched threshold" in shown.out
    assert (tmp_path / "report/strips.png").exists()


@pytest.mark.parametrize("difference", ["none", "wavelength"])
def test_where_nothing_helps_nothing_changes(carried, tmp_path, difference):
    fit, probes, scored = carried(two_sensors(tmp_path, difference))
    assert fit["method"] == "none" and "No change wins" in fit["verdict"]
    assert set(probes.index.origin) == {"rendered"}
    for facts in (scored["unseen"], scored["closed_set"]):
        assert (facts["eer"], facts["d_prime"]) == (
            facts["untouched_eer"],
            facts["untouched_d_prime"],
        )


def test_a_closed_set_gains_from_the_dictionary_and_refuses_strangers(carried, cli, tmp_path):
    fit, probes, scored = carried(two_sensors(tmp_path, "wavelength", 6), "--closed-set")
    assert fit["method"] in ("dictionary", "eigeniris") and "unseen" not in scored
    assert scored["eer"] < scored["untouched_eer"] / 2
    assert (len(probes), len(probes.rejected)) == (12, 12), "an enrolled image is no probe"
    assert "holds iris patches of 6" in (tmp_path / "g/README.md").read_text()

    more = two_sensors(tmp_path, "wavelength", 8)
    cli("hallucinate", more, "--model", tmp_path / "g", "--out", tmp_path / "more")
    refused = eyeset.open(tmp_path / "more").rejected
    assert refused.reason.str.contains("not enrolled").sum() == 8
    strangers = dataset_of(list(eyeset.open(more).where("subject = '7'")), tmp_path / "strangers")
    result = cli("hallucinate", strangers.path, "--model", tmp_path / "g", "--out", tmp_path / "x")
    assert result.status == 2 and "not enrolled" in result.err


def test_a_named_method_is_kept_with_its_harm_stated(carried, tmp_path):
    sweep = ("--method", "dictionary", "--patch", 9, "--patch", 17, "--rows", 30, "--columns", 180)
    fit, probes, scored = carried(two_sensors(tmp_path, "none", 8), *sweep)
    tried = [each["candidate"] for each in fit["trial"]]
    assert tried == ["no change", "dictionary 9x9", "dictionary 17x17"]
    assert "may not help" in fit["verdict"] and probes[0].image.shape == (30, 180)
    assert scored["unseen"]["d_prime"] < scored["unseen"]["untouched_d_prime"]


def test_too_few_people_for_a_trial_means_no_change(carried, tmp_path):
    fit, _, _ = carried(two_sensors(tmp_path, "blur", 6))
    assert fit["method"] == "none" and "a trial needs 4 subjects" in fit["verdict"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sensor": "one"}, "a second sensor"),
        ({"sensor": None}, "a second sensor"),
        ({"subject": None}, "subject ids"),
        ({"picture": Picture(np.zeros((192, 256), np.uint8))}, "irises that it can find"),
    ],
)
def test_what_a_set_lacks_is_named(cli, infrared, tmp_path, change, cause):
    rows = infrared.where("split = 'train'").take(range(4))
    lacking = dataset_of([replace(sample, **change) for sample in rows], tmp_path / "ds")
    result = cli("fit", "sensor", lacking.path, "--out", tmp_path / "g")
    assert result.status == 2 and f"needs {cause}" in result.err
