from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eyeset
from eyeset import EyesetError
from eyeset.curation.anatomy.habit import habits_of, side_of
from eyeset.curation.anatomy.seams import Seam
from eyeset.curation.golob import golob
from eyeset.curation.repair import Repair, repair, repair_by_image
from eyeset.curation.spoil import DEFECTS, Spoil, spoil
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, NONE, PUPIL, REGIONS, SCLERA, grown, known_regions
from tests.building import contents
from tests.curation.drawing import eye_mask, only, spot

EYE = eye_mask()
CONCAVE = spot(EYE, 85, 20, 75, NONE)


@pytest.mark.parametrize(
    "place",
    [
        (30, 20, 4, SCLERA),
        (300, 120, 5, SCLERA),  # level with the eye
        (160, 220, 5, PUPIL),
        (90, 120, 5, IRIS),
        (90, 120, 5, PUPIL),
        (160, 150, 5, SCLERA),
        (160, 120, 4, IRIS),
        (90, 120, 6, NONE),
        (160, 120, 5, NONE),
    ],
)
def test_a_spot_is_undone_exactly(place):
    assert np.array_equal(repair(spot(EYE, *place), REGIONS).mask, EYE)


@pytest.mark.parametrize("kind", DEFECTS)
def test_planted_pixels_are_restored_on_rendered_masks(eyes, kind):
    rng, planted, left = np.random.default_rng(0), 0, 0
    for eye in eyes:
        spoiled = spoil(eye.mask, [kind], rng)
        planted += (spoiled != eye.mask).sum()
        left += (repair(spoiled, REGIONS).mask != eye.mask).sum()
    assert left < 0.05 * planted


def tapering(mask):
    """With a corner that thins to a broken line."""
    mask = mask.copy()
    mask[120, 40:51] = mask[119, 37] = SCLERA
    return mask


def test_a_lone_pixel_beside_a_lid_is_cleared():
    specked = EYE.copy()
    specked[68, 160] = IRIS
    assert np.array_equal(repair(specked, REGIONS).mask, EYE)


def test_sound_masks_are_left_alone(eyes):
    for mask in (
        *(eye.mask for eye in eyes),
        CONCAVE,
        eye_mask(opening=12),
        EYE[:125, 140:].copy(),
        EYE[:118, :158].copy(),  # a corner of the frame hides most of the iris
        tapering(EYE),
        EYE * cv2.fillPoly(np.zeros_like(EYE), [np.array([(60, 105), (179, 120), (60, 135)])], 1),
    ):
        mended = repair(mask, REGIONS)
        assert np.array_equal(mended.mask, mask) and not mended.doubts


def test_golobs_rule_invents_area_and_keeps_specks_level_with_the_eye():
    assert (golob(CONCAVE) != CONCAVE).sum() > 0.01 * np.count_nonzero(CONCAVE)
    specks = golob(spot(spot(spot(EYE, 300, 120, 5, SCLERA), 30, 20, 4, SCLERA), 160, 120, 4, IRIS))
    assert (specks[120, 300], specks[20, 30], specks[120, 160]) == (SCLERA, NONE, PUPIL)
    assert golob(only(EYE, IRIS, PUPIL)) is None


@pytest.mark.parametrize(
    ("regions", "labels"),
    [
        (("sclera", "iris"), (SCLERA, IRIS)),
        (("iris",), (IRIS,)),
        (("iris", "pupil"), (IRIS, PUPIL)),
        (("sclera",), (SCLERA,)),
        (("sclera", "pupil"), (SCLERA, PUPIL)),
        (("pupil",), (PUPIL,)),
    ],
)
@pytest.mark.parametrize("opening", [35, 60])
def test_an_unlabelled_region_is_no_defect(regions, labels, opening):
    mask = only(eye_mask(opening), *labels)
    mended = repair(spot(mask, 20, 20, 3, labels[0]), regions)
    assert np.array_equal(mended.mask, mask) and not mended.doubts


def test_a_speck_is_not_taken_for_the_pupil_that_was_never_drawn():
    mask = np.minimum(EYE, IRIS)
    assert np.array_equal(repair(spot(mask, 190, 130, 3, PUPIL), REGIONS).mask, mask)


@pytest.mark.parametrize(
    ("mask", "doubt"),
    [
        (np.zeros_like(EYE), "empty"),
        (spot(only(EYE, IRIS, PUPIL), 20, 20, 3, IRIS), "closed eye"),
        (spot(EYE, 36, 205, 33, IRIS), "iris is in separate pieces"),
        (spot(np.minimum(EYE, IRIS), 80, 120, 16, PUPIL), "pupil lies outside"),
        (spot(np.minimum(EYE, IRIS), 160, 62, 16, PUPIL), "pupil lies outside"),  # on the lid
        (only(eye_mask(60), SCLERA), "no iris"),
    ],
)
def test_what_cannot_be_mended_is_flagged_and_left(mask, doubt):
    mended = repair(mask, REGIONS)
    assert doubt in "; ".join(mended.doubts)
    assert np.array_equal(mended.mask, mask)


spots = st.tuples(st.integers(0, 319), st.integers(0, 239), st.integers(0, 30), st.integers(0, 3))


@given(st.lists(spots, max_size=25))
def test_a_second_repair_changes_nothing(places):
    mask = EYE
    for place in places:
        mask = spot(mask, *place)
    once = repair(mask, known_regions(mask, REGIONS)).mask
    assert np.array_equal(repair(once, known_regions(once, REGIONS)).mask, once)


def test_each_row_records_what_changed(eyes, stored, fresh):
    masks = [
        spot(spot(spot(EYE, 20, 20, 1, IRIS), 90, 120, 2, PUPIL), 230, 120, 3, NONE),
        EYE,
        np.zeros_like(EYE),
    ]
    blank = replace(eyes[0], picture=Picture(EYE * 60))
    rows = [replace(blank, id=str(n), labels=Picture(mask)) for n, mask in enumerate(masks)]
    dataset = stored([*rows, replace(blank, labels=None, regions=())])
    Repair(dataset=dataset.path).run(out := fresh())
    index = eyeset.open(out).index
    assert list(index.repair_status) == ["repaired", "sound", "flagged", "no mask"]
    assert list(index.loc[0, ["repair_outliers", "repair_inliers", "repair_gaps"]]) == [5, 13, 29]
    assert (out / "before-after.png").exists()

    Repair(dataset=out).run(again := fresh())
    assert contents(again / "masks") == contents(out / "masks")


def test_spoil_marks_the_rows_that_it_changed(infrared, fresh):
    Spoil(dataset=infrared.path, share=0.5).run(out := fresh())
    index = eyeset.open(out).index
    assert (index.spoiled.notna() == (index.mask_sha256 != infrared.index.mask_sha256)).all()
    assert 25 < index.spoiled.notna().sum() < 55
    assert {*index.label_source, *index.geometry_source} == {"provided", "mask"}


def test_a_set_without_masks_is_refused_by_name(eyes, stored, fresh):
    dataset = stored([replace(eyes[0], labels=None)])
    with pytest.raises(EyesetError, match="repair needs masks"):
        Repair(dataset=dataset.path).run(fresh())


@pytest.mark.parametrize(("side", "radii"), [("outer", (45, 49)), ("inner", (41, 45))])
def test_a_missing_edge_can_go_wholly_to_one_side(side, radii):
    wide = eye_mask(70)
    within, beyond = (spot(np.zeros_like(wide), 160, 120, radius, 1) for radius in radii)
    assert np.array_equal(repair(wide * (within == beyond), REGIONS, side=side).mask, wide)


@pytest.mark.parametrize(("short", "other"), [(SCLERA, IRIS), (IRIS, SCLERA)])
def test_the_image_says_which_region_fell_short(short, other):
    image = np.array([150, 220, 90, 10], np.uint8)[EYE]
    beside = cv2.dilate((other == EYE).view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    gapped = np.where(beside & (short == EYE), NONE, EYE).astype(np.uint8)
    planted = (gapped != EYE).sum()
    assert (repair_by_image(gapped, REGIONS, lambda: image, {}).mask != EYE).sum() < 0.1 * planted
    assert (repair(gapped, REGIONS).mask != EYE).sum() > 0.3 * planted


@pytest.mark.parametrize(("side", "lean"), [("outer", -0.5), ("halfway", 0), ("inner", 0.5)])
def test_a_sets_habit_decides_where_one_image_cannot(side, lean):
    rng = np.random.default_rng(0)
    gaps = rng.uniform(0.01, 0.04, 200) * (np.arange(200) < 80)
    edges = 0.007 + lean * gaps + rng.normal(0, 0.012, 200)
    drawn = [Seam(IRIS, 1, gap, edge) for gap, edge in zip(gaps, edges, strict=True)]
    alone, together = (
        sum(side_of([seam], habits) == side for seam in drawn[:80])
        for habits in ({}, habits_of(drawn))
    )
    assert alone < 70 and together >= 78


@pytest.mark.parametrize(
    ("inner", "bias", "scatter"), [(PUPIL, -0.014, 0.012), (IRIS, -0.004, 0.001)]
)
def test_gaps_of_one_width_are_shared_where_the_offset_is_a_usual_one(inner, bias, scatter):
    edges = np.random.default_rng(0).normal(bias, scatter, 200)
    drawn = [Seam(inner, 1, 0.02, edge) for edge in edges]
    habits = habits_of(drawn)
    assert {side_of([seam], habits) for seam in drawn} == {"halfway"}


def test_the_step_learns_that_the_sclera_stops_short(eyes, stored, fresh):
    rows, planted = [], 0
    for eye in eyes[:16]:
        gap = (eye.mask == SCLERA) & grown(eye.mask == IRIS, 2)
        rows.append(eye.with_mask(eye.mask * ~gap))
        planted += gap.sum()
    Repair(dataset=stored(rows).path).run(out := fresh())
    pairs = zip(eyeset.open(out), eyes[:16], strict=True)
    assert sum((mended.mask != eye.mask).sum() for mended, eye in pairs) < 0.1 * planted


def test_the_image_of_a_mask_without_gaps_is_not_decoded():
    specked = spot(EYE, 30, 20, 4, SCLERA)
    assert np.array_equal(repair_by_image(specked, REGIONS, pytest.fail, {}).mask, EYE)
