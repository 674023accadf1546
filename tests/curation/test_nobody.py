from dataclasses import replace

import numpy as np
import pytest

import eyeset
from eyeset.datasets.manifest import Manifest
from eyeset.eye.picture import Picture
from eyeset.generators.pix2pix.fit import FitPix2Pix
from eyeset.generators.pix2pix.painter import Painter
from eyeset.generators.pix2pix.synthesize import Synthesize
from tests.building import contents, dataset_of

CHECK = "fitted_identity"
BRIEF = {"size": 64, "width": 2, "steps": 1}


@pytest.fixture(scope="module")
def generator(infrared, tmp_path_factory):
    """Fitted on rendered people, who stand in for real ones."""
    path = tmp_path_factory.mktemp("nobody") / "g"
    FitPix2Pix(dataset=infrared.path, **BRIEF).run(path)
    Manifest.read(path).model_copy(update={"real": True}).write(path)
    return path


@pytest.fixture
def synthesize(infrared, stored, fresh):
    def run(model, rows=None):
        masks, out = stored(rows or infrared.in_splits("train").take(range(0, 48, 8))), fresh()
        Synthesize(dataset=masks.path, model=model, min_agreement=0).run(out)
        return eyeset.open(out)

    return run


def test_new_irises_pass_beside_the_rate_of_unseen_people(audit, generator, synthesize):
    made = synthesize(generator)
    check = audit(made).checks[CHECK]
    assert (check["status"], check["rows_judged"]) == ("passed", 6)
    assert "0 of 6 (0.00%) match one of those real people, beside 0.00%" in check["description"]
    assert not any(name.endswith(".safetensors") for name in contents(made.path))


def test_a_planted_iris_is_an_error_mirrored_or_not(
    audit, infrared, generator, synthesize, monkeypatch
):
    plain, other, innocent = infrared.in_splits("train").take([0, 8, 16])
    mirrored = replace(other, picture=Picture(other.image[:, ::-1].copy()), geometry_source=None)
    mirrored = mirrored.with_mask(other.mask[:, ::-1].copy())
    leaks, paint = {eye.id: eye.image for eye in (plain, mirrored)}, Painter.paint

    def leaking(painter, sample, rng):
        image = paint(painter, sample, rng)
        return np.where(sample.mask == 2, leaks.get(sample.parent, image), image)

    monkeypatch.setattr(Painter, "paint", leaking)
    result = audit(synthesize(generator, [plain, mirrored, innocent]))
    assert not result.passed and set(result.of(CHECK).severity) == {"error"}
    assert result.ids(CHECK) == {f"{name}~generated" for name in leaks}


@pytest.mark.parametrize(
    ("real", "chance", "status"),
    [(True, 0, "failed"), (False, 0, "flagged"), (True, 0.3, "passed")],
)
def test_only_real_people_matched_above_chance_fail(audit, eyes, real, chance, status):
    search = {"fitted_threshold": 0.3, "fitted_chance": chance, "fitted_real": real}
    rows = [
        replace(eye, origin="generated").noting(fitted_distance=distance, **search)
        for eye, distance in zip(eyes, (0.2, 0.4, 0.4, 0.4), strict=False)
    ]
    assert audit(rows).checks[CHECK]["status"] == status


def test_with_nobody_held_out_it_is_not_run(audit, eyes, synthesize, tmp_path):
    source = dataset_of([replace(eye, split="train") for eye in eyes[:8]], tmp_path / "source")
    FitPix2Pix(dataset=source.path, **BRIEF).run(tmp_path / "g")
    check = audit(synthesize(tmp_path / "g")).checks[CHECK]
    assert check["status"] == "not run" and "val and test" in check["reason"]


def test_with_featureless_irises_it_is_not_run(audit, eyes, synthesize, tmp_path):
    rng = np.random.default_rng(0)
    grainy = (Picture(rng.integers(90, 110, eye.mask.shape, np.uint8)) for eye in eyes)
    rows = [replace(eye, picture=picture) for eye, picture in zip(eyes, grainy, strict=True)]
    FitPix2Pix(dataset=dataset_of(rows, tmp_path / "source").path, **BRIEF).run(tmp_path / "g")
    check = audit(synthesize(tmp_path / "g")).checks[CHECK]
    assert check["status"] == "not run" and "too little texture" in check["reason"]


def test_generated_rows_from_elsewhere_are_never_passed(audit, eyes):
    rows = [replace(eye, origin="generated") for eye in eyes[:2]]
    assert audit(rows).checks[CHECK]["status"] == "not run"
    assert CHECK not in audit(eyes[:2]).checks
