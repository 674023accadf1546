"""Each check finds the fault that it is for, in the rows that have it and no others."""

from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest

from eyeset.curation import faults
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, NONE, PUPIL, REGIONS, SCLERA
from eyeset.generators.render.step import Render
from tests.curation.drawing import eye_mask, spot

EYE = eye_mask()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def painted(eye, mask=EYE, greys=(120, 200, 90, 20)):
    picture = Picture(np.array(greys, np.uint8)[EYE])
    circles = Geometry(Circle(160, 120, 16), Circle(160, 120, 45))
    return replace(eye, picture=picture, labels=Picture(mask), regions=REGIONS, geometry=circles)


def test_sound_rendered_eyes_are_seldom_flagged(audit, infrared):
    result = audit(infrared)
    assert result.passed and (result.findings.severity == "warning").sum() <= 2
    assert result.checks["identity"]["status"] == "passed"
    assert result.checks["drift"]["status"] == "not run"


def test_anatomy(audit, eyes):
    gap = np.where((spot(EYE, 160, 120, 48, IRIS) != spot(EYE, 160, 120, 44, IRIS)), NONE, EYE)
    masks = {
        "specks": spot(EYE, 20, 20, 4, SCLERA),
        "holes": spot(EYE, 90, 120, 4, NONE),
        "gaps": gap.astype(np.uint8),
        "split_region": spot(EYE, 36, 205, 33, IRIS),
        "empty_mask": np.zeros_like(EYE),
        "missing_region": np.where(EYE == SCLERA, NONE, EYE).astype(np.uint8),
        "pupil_outside_iris": spot(np.minimum(EYE, IRIS), 80, 120, 16, PUPIL),
        "sound": EYE,
    }
    rows = [replace(painted(eyes[0], mask), id=name) for name, mask in masks.items()]
    rows.append(replace(rows[-1], id="proportions", geometry=Geometry(iris=Circle(160, 120, 15))))
    result = audit(rows)
    assert result.passed
    for check in {*masks, "proportions"} - {"sound"}:
        assert result.ids(check) == {check}


def test_iso_measures_against_worked_values(audit, eyes):
    eye = painted(eyes[0], spot(EYE, 160, -880, 1000, NONE))  # a lid down to the middle
    off_centre = replace(eye, id="off", geometry=Geometry(Circle(63, 120, 9), Circle(54, 120, 45)))
    whole, off = pd.read_parquet(audit([eye, off_centre]).out / "measures.parquet").iloc
    assert whole.measured_usable_iris_area == pytest.approx(50, abs=3)
    assert whole.measured_iris_sclera_contrast == pytest.approx(100 * 110 / 250)
    assert whole.measured_iris_pupil_contrast == pytest.approx(100 * 1.75 / 2.5)
    assert (whole.measured_concentricity, whole.measured_margin) == (100, 100)
    assert off.measured_concentricity == pytest.approx(80)
    assert off.measured_margin == pytest.approx(100 * 9 / 27, abs=0.01)
    assert whole.measured_pupil_circularity < 10


def test_an_iris_may_stand_out_by_its_colour_alone(audit, eyes):
    blue = painted(eyes[0], greys=[(120,) * 3, (150,) * 3, (90, 165, 230), (20,) * 3])
    measures = pd.read_parquet(audit([blue]).out / "measures.parquet")
    assert measures.measured_iris_sclera_contrast.item() == pytest.approx(100 * 60 / 200)


def test_a_pupil_may_be_oval_or_under_a_lid_but_not_square_or_bitten(audit, eyes):
    no_pupil = np.minimum(EYE, IRIS)
    masks = {
        "oval": cv2.ellipse(no_pupil.copy(), (160, 120), (10, 20), 30, 0, 360, PUPIL, cv2.FILLED),
        "under a lid": spot(EYE, 160, -880, 1000, NONE),
        "square": cv2.rectangle(no_pupil.copy(), (145, 105), (175, 135), PUPIL, cv2.FILLED),
        "bitten": spot(EYE, 172, 120, 8, IRIS),
    }
    result = audit([replace(painted(eyes[0], mask), id=name) for name, mask in masks.items()])
    assert result.ids("pupil_circularity") == {"square", "bitten"}


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        (faults.blurred, "blur"),
        (faults.blurred_and_noisy, "blur"),
        (faults.shifted_mask, "mask_misaligned"),
    ],
)
def test_a_planted_fault_is_found(audit, eyes, rng, fault, check):
    planted = [fault(eye, rng) for eye in eyes[:12]]
    assert audit(planted + eyes[12:24]).ids(check) == {eye.id for eye in planted}


def test_blur_and_noise_are_found_on_an_eye_at_the_edge_of_the_frame(audit, eyes, rng):
    def cut(eye):
        top = round(eye.geometry.iris.y)
        iris = eye.geometry.iris._replace(y=0)
        return replace(
            eye, picture=Picture(eye.image[top:]), labels=None, geometry=Geometry(iris=iris)
        )

    planted = [faults.blurred_and_noisy(cut(eye), rng) for eye in eyes[:8]]
    assert audit([*planted, *map(cut, eyes[8:16])]).ids("blur") == {eye.id for eye in planted}


def test_blur_is_found_without_labels(audit, eyes, rng):
    rows = [faults.blurred(eyes[0], rng), *eyes[1:4]]
    bare = [replace(row, labels=None, regions=(), geometry=Geometry()) for row in rows]
    assert audit(bare, locate=False).ids("blur") == {eyes[0].id}


def test_a_bright_pupil_or_a_pale_iris_is_no_misalignment(audit, eyes):
    tones = {"bright pupil": (120, 130, 90, 250), "pale iris": (60, 150, 160, 20)}
    rows = [replace(painted(eyes[0], greys=greys), id=name) for name, greys in tones.items()]
    assert not audit(rows).ids("mask_misaligned")


def test_an_eye_that_the_frame_cuts_is_sound(audit, eyes):
    eye, corner = painted(eyes[0]), np.s_[:118, 100:158]
    circles = Geometry(Circle(60, 120, 16), Circle(60, 120, 45))
    picture, labels = (Picture(pixels[corner].copy()) for pixels in (eye.image, EYE))
    found = audit([replace(eye, picture=picture, labels=labels, geometry=circles)]).findings
    assert not {*found.check} & {"proportions", "pupil_outside_iris", "mask_misaligned"}


def test_exposure_is_judged_by_sensor(audit, eyes):
    def lit(eye, gain, **changes):
        return replace(eye, picture=Picture((eye.image * gain).astype(np.uint8)), **changes)

    dim_camera = [lit(eye, 0.2, sensor="dim") for eye in eyes[16:24]]
    glaring = replace(eyes[1], picture=Picture(np.where(eyes[1].mask == IRIS, 255, eyes[1].image)))
    result = audit([lit(eyes[0], 0.2), glaring, *eyes[2:16], *dim_camera])
    assert (result.ids("exposure"), result.ids("glare")) == ({eyes[0].id}, {eyes[1].id})


@pytest.mark.parametrize(("pupil", "flagged"), [(20, {"0"}), (87, set())])
def test_an_unseen_pupil_is_flagged_only_if_its_sensor_shows_them(audit, eyes, pupil, flagged):
    tones = [(120, 200, 90, grey) for grey in (90, *[pupil] * 5)]
    rows = [replace(painted(eyes[0], greys=greys), id=str(n)) for n, greys in enumerate(tones)]
    assert audit(rows).ids("iris_pupil_contrast") == flagged


def test_a_misfiled_image_is_found_and_its_true_owner_is_not_blamed(audit, eyes):
    rows = list(eyes)
    rows[0] = replace(eyes[0], subject=eyes[20].subject)
    rows[9] = replace(eyes[9], eye="R")
    stranger = Render(seed=5, width=256, height=192).make(0)
    rows[32] = replace(
        eyes[32], picture=stranger.picture, labels=stranger.labels, geometry=stranger.geometry
    )
    found = audit([replace(row, split=None) for row in rows]).of("identity").set_index("id")
    assert set(found.index) == {eyes[0].id, eyes[9].id, eyes[32].id}
    assert found.other_id[eyes[0].id] == eyes[2].id


def test_two_swapped_images_do_not_make_two_eyes_one(audit, eyes):
    rows = list(eyes)
    rows[0], rows[4] = replace(eyes[0], eye=eyes[4].eye), replace(eyes[4], eye=eyes[0].eye)
    assert audit(rows).ids("identity") == {eyes[0].id, eyes[4].id}


def test_one_person_under_two_ids_leaks_by_the_iris(audit, eyes):
    elsewhere = "train" if eyes[0].split == "test" else "test"
    alias = [replace(eye, subject="alias", split=elsewhere) for eye in eyes[2:4]]
    result = audit([*eyes[:2], *alias, *eyes[4:]])
    assert {eye.id for eye in alias} <= result.ids("identity") <= {eye.id for eye in eyes[:4]}
    assert result.ids("split_leak") == {eye.id for eye in eyes[:4]}
    assert not result.passed


def test_irises_without_texture_are_not_judged(audit, eyes):
    flat = [
        replace(eye, picture=Picture(np.where(eye.mask == IRIS, 90, eye.image)))
        for eye in eyes[:16]
    ]
    result = audit(flat)
    assert result.checks["identity"]["status"] == "not run"
    assert "too little texture" in result.checks["identity"]["reason"]
    assert "Irises were not compared" in result.html


def test_balance_and_drift(audit, stored):
    def drawn(count, dilation, seed, **changes):
        render = Render(width=96, height=72, dilation=dilation, seed=seed)
        return [replace(render.make(n), id=f"{seed}-{n}", **changes) for n in range(count)]

    train, test = drawn(24, (0.2, 0.3), 1, split="train"), drawn(24, (0.6, 0.7), 2, split="test")
    crowd = drawn(90, (0.2, 0.3), 3, split="train", subject="one")
    result = audit(train + test + crowd)
    assert "dilation" in result.of("split_drift").detail.item()
    assert "subject one has 90 rows" in result.of("subject_balance").detail.item()
    assert audit(train, against=stored(test).path).checks["drift"]["status"] == "flagged"
    assert audit(train, against=stored(crowd).path).checks["drift"]["status"] == "passed"


@pytest.mark.parametrize("pixels", [np.zeros((1, 1)), np.full((3, 900), 255), np.eye(40) * 255])
def test_odd_images_are_judged_without_a_crash(audit, eyes, pixels):
    image = pixels.astype(np.uint8)
    bare = replace(eyes[0], picture=Picture(image), labels=None, geometry=Geometry())
    masked = replace(bare, id="masked", picture=Picture(image // 2), geometry_source=None)
    far = replace(bare, id="far", geometry=Geometry(Circle(-900, 5, 1), Circle(5000, 5, 90)))
    result = audit(
        [bare, masked.with_mask(image // 127), replace(far, labels=Picture(image // 255))]
    )
    assert result.checks["unreadable"]["status"] == "passed" and result.ids("blur") | result.ids(
        "exposure"
    )


def test_identity_tells_eyes_apart_by_their_code(audit, eyes):
    rows = [replace(eye, eye=None).noting(eye_code=f"0{1 + (eye.eye == 'R')}") for eye in eyes]
    rows[9] = rows[9].noting(eye_code="02")
    assert audit(rows).ids("identity") == {eyes[9].id}


def test_identity_is_checked_where_no_sensor_is_recorded(audit, eyes):
    rows = [replace(eye, sensor=None) for eye in eyes]
    rows[9] = replace(rows[9], eye="R")
    assert audit(rows).ids("identity") == {eyes[9].id}
