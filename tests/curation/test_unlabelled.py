"""Rows without masks: the shipped model says where the eye is, and nothing more."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import eyeset
from eyeset.curation import faults
from eyeset.curation.audit import view
from eyeset.curation.label import Label
from eyeset.curation.split import Split
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture

ABOUT_MASKS = ("specks", "proportions", "mask_misaligned", "pupil_circularity", "concentricity")


def bare(eye, **changes):
    nothing = {"labels": None, "regions": (), "label_source": None, "geometry_source": None}
    return replace(eye, geometry=Geometry(), **nothing, **changes)


@pytest.fixture
def wall(eyes):
    noise = np.random.default_rng(0).normal(120, 3, eyes[0].image.shape)
    return bare(eyes[0], id="wall", subject="nobody", picture=Picture(noise.astype(np.uint8)))


def test_the_model_places_the_checks_but_its_masks_are_not_judged(audit, eyes, wall):
    soft = faults.blurred(eyes[0], np.random.default_rng(0))
    result = audit([*map(bare, (soft, *eyes[1:4])), wall])
    radii = pd.read_parquet(result.out / "measures.parquet").measured_iris_radius[1:4]
    assert list(radii) == pytest.approx([eye.geometry.iris.r for eye in eyes[1:4]], rel=0.1)
    assert result.ids("blur") - {"wall"} == {soft.id}
    assert {result.checks[check]["status"] for check in ABOUT_MASKS} == {"not run"}
    assert result.passed and result.ids("no_eye") == {"wall"}
    said = "The shipped model looked for the eye in 5 rows without a mask"
    assert said in result.text and said in result.html


def test_a_leak_is_found_by_the_iris_and_mended_by_split(audit, eyes, fresh):
    rows = [bare(eye, split="train") for eye in eyes[:24]]
    rows[2] = replace(rows[2], subject="alias", split="test")
    result = audit(rows)
    assert rows[2].id in result.ids("split_leak")
    path = result.dataset.path
    assert "shipped model" in Split(dataset=path, earlier=path).run(out := fresh()).text
    assert set(eyeset.open(out).column("split")) == {"train"}


def test_the_model_is_not_asked_where_it_is_not_wanted(audit, eyes, wall, monkeypatch):
    monkeypatch.setattr(view, "labelled", pytest.fail)
    for result in (audit(eyes[:2]), audit([wall], locate=False)):
        assert result.checks["no_eye"]["status"] == "not run" and "model" not in result.text


def test_rows_in_which_label_found_no_eye_are_reported(
    audit, eyes, wall, stored, fresh, monkeypatch
):
    Label(dataset=stored([bare(eyes[0]), wall]).path).run(out := fresh())
    monkeypatch.setattr(view, "labelled", pytest.fail)
    result = audit(eyeset.open(out))
    assert result.of("no_eye")[["id", "severity"]].values.tolist() == [["wall", "warning"]]
    assert "The masks of 1 row are a model's" in result.text
