from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import DataLoader

import eyeset
from eyeset import Dilated, EyesetError, Sample, dilate
from eyeset.eye.geometry import Circle, Geometry, fit_geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import REGIONS
from eyeset.eye.strip import strip_of
from eyeset.generators.dilation.boundaries import boundaries
from tests.building import dataset_of

ratios = st.floats(0.15, 0.8)


def inside(x, y, across, down):
    rows, columns = np.mgrid[:200, :200]
    return np.hypot((columns - x) / across, (rows - y) / down) <= 1


def drawn_eye(pupil=(100, 100, 30, 30), iris=(100, 100, 90, 90), lid=0, texture=1):
    """Two ellipses, each a centre and two semi-axes, under a straight lid."""
    mask = (1 + inside(*iris) + inside(*pupil)).astype(np.uint8)
    mask[:lid] = 0
    grain = cv2.resize(np.random.default_rng(0).normal(0, 12, (25, 25)), (200, 200))
    image = np.choose(mask, [170, 200, 100 + texture * grain, 10]).astype(np.uint8)
    return Sample("drawn", Picture(image), Picture(mask), REGIONS, fit_geometry(mask))


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("interpolation", ["bilinear", "nearest"])
def test_the_same_ratio_changes_nothing(colour_eye, interpolation):
    same = dilate(colour_eye, colour_eye.geometry.dilation, interpolation)
    assert np.array_equal(same.image, colour_eye.image)
    assert np.array_equal(same.mask, colour_eye.mask)
    assert same.geometry == colour_eye.geometry


@pytest.mark.parametrize(("stretch", "power"), [("linear", 1), ("elastic", 2)])
def test_rings_keep_their_share_of_the_radius_or_of_the_area(stretch, power):
    y, x = np.mgrid[:201, :201]
    radius = np.hypot(x - 100, y - 100)
    circles = Geometry(Circle(100, 100, 30), Circle(100, 100, 90))
    raw = np.rint(100 * radius).astype(np.uint16)
    dilated = dilate(
        Sample("radii", Picture(raw), geometry=circles, bit_depth=16), 0.6, stretch=stretch
    )
    after, before = np.array([[0, 54, 90, 200], [0, 30, 90, 200]]) ** power
    expected = np.interp(radius**power, after, before) ** (1 / power)
    np.testing.assert_allclose(dilated.raw[radius > 5] / 100, expected[radius > 5], atol=0.06)


@given(ratios)
def test_image_mask_and_circles_change_together(colour_eye, ratio):
    dilated = dilate(colour_eye, ratio)
    assert dilated.geometry.dilation == pytest.approx(ratio)
    assert fit_geometry(dilated.mask).pupil == pytest.approx(dilated.geometry.pupil, abs=1.5)
    drawn = dilate(drawn_eye(lid=40), ratio)
    assert iou(drawn.image < 50, drawn.mask == 3) > 0.95


@given(ratios)
def test_lids_stay_where_they_are_and_are_never_drawn_in(colour_eye, ratio):
    outside = colour_eye.mask < 2
    image = np.where(outside, 255, 0).astype(np.uint8)
    dilated = dilate(replace(colour_eye, picture=Picture(image)), ratio)
    assert np.array_equal(dilated.image, image)
    assert np.array_equal(dilated.mask[outside], colour_eye.mask[outside])
    assert (dilated.mask[~outside] >= 2).all()


def test_the_rubber_sheet_stays_the_same():
    eye = drawn_eye(pupil=(106, 97, 30, 30))
    before, after = (strip_of(each, 20, 240) for each in (eye, dilate(eye, 0.6)))
    both = before.valid & after.valid
    assert np.corrcoef(before.grey[both], after.grey[both])[0, 1] > 0.97


@pytest.mark.parametrize("ratio", [0.2, 0.7])
def test_an_iris_cut_by_the_frame_does_not_wrap_round(colour_eye, ratio):
    pupil, iris = colour_eye.geometry.ring()
    left = int(iris.x - 0.3 * iris.r)
    cut = replace(
        colour_eye,
        picture=Picture(colour_eye.image[:, left:]),
        labels=Picture(colour_eye.mask[:, left:]),
        geometry=Geometry(pupil._replace(x=pupil.x - left), iris._replace(x=iris.x - left)),
    )
    differing = dilate(cut, ratio).mask != dilate(colour_eye, ratio).mask[:, left:]
    assert differing.sum() < 20


def test_a_pupil_left_as_a_hole_grows_as_a_hole(colour_eye):
    ring = replace(
        colour_eye, labels=Picture(np.uint8(2) * (colour_eye.mask == 2)), regions=("iris",)
    )
    assert ((dilate(ring, 0.6).mask == 2) != (dilate(colour_eye, 0.6).mask == 2)).sum() < 20


def test_tissue_from_under_a_lid_is_never_taken_from_an_oval_pupil():
    mask = np.zeros((200, 200), np.uint8)
    cv2.circle(mask, (100, 100), 80, 2, -1)
    cv2.ellipse(mask, (100, 100), (52, 34), 0, 0, 360, 3, -1)
    mask[:62], mask[138:] = 0, 0
    circles = Geometry(Circle(100, 100, 40), Circle(100, 100, 80))
    eye = Sample("oval", Picture(mask), Picture(mask), ("iris", "pupil"), circles)
    pieces, _ = cv2.connectedComponents((dilate(eye, 0.2).mask == 3).view(np.uint8))
    assert pieces - 1 == 1


@pytest.mark.parametrize("regions", [REGIONS, ("iris", "pupil")])
@pytest.mark.parametrize("ratio", [0.2, 0.8])
def test_an_eye_seen_at_a_slant_dilates_as_its_frontal_view_does(regions, ratio):
    eye = drawn_eye(pupil=(103, 100, 21, 30), iris=(100, 100, 63, 90), lid=20)
    mask = eye.mask if "sclera" in regions else eye.mask * (eye.mask > 1)
    circles = Geometry(Circle(103, 100, 30), Circle(100, 100, 90))
    depth = np.hypot(*np.meshgrid((np.arange(200) - 100) / 63, (np.arange(200) - 100) / 90))
    limbal_ring = (depth > 0.85) & (mask == 2)
    image = np.where(limbal_ring, 90, 100).astype(np.uint8)
    dilated = dilate(Sample("slant", Picture(image), Picture(mask), regions, circles), ratio)
    assert iou(dilated.mask == 3, inside(103, 100, 63 * ratio, 90 * ratio) & (mask > 1)) > 0.93
    inner_edge = 1 - 0.15 * (1 - ratio) / (1 - 1 / 3)
    assert iou(dilated.image < 95, (depth > inner_edge) & (mask > 1)) > 0.8


def test_edges_are_fitted_to_a_tilted_eye_under_a_lid():
    mask = np.ones((200, 200), np.uint8)
    cv2.ellipse(mask, (100, 100), (85, 65), 30, 0, 360, 2, -1)
    cv2.ellipse(mask, (104, 98), (30, 26), 30, 0, 360, 3, -1)
    mask[:55] = 0
    circles = ((102 + 99j, 30 + 0j, 0j), (96 + 103j, 83 + 0j, 0j))
    pupil, iris = boundaries(mask, *circles, (2, 3), True)
    tilt = np.exp(2j * np.radians(30))
    assert pupil == pytest.approx((104 + 98j, 28.3, 2 * tilt), abs=0.5)
    assert iris == pytest.approx((100 + 100j, 75.3, 10 * tilt), abs=0.5)


def test_an_oval_pupil_is_rounded_off_before_it_reaches_the_limbus():
    dilated = dilate(drawn_eye(pupil=(100, 100, 42, 26)), 0.9)
    beside_pupil = cv2.dilate((dilated.mask == 3).view(np.uint8), np.ones((3, 3), np.uint8))
    assert set(dilated.mask[beside_pupil > 0]) == {2, 3}
    assert fit_geometry(dilated.mask).dilation == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("ratio", [0.2, 0.7])
@pytest.mark.parametrize("place", [(100, 100), (112, 108), (128, 100), (150, 120)])
def test_a_glint_stays_where_it_is_and_leaves_no_ghost(place, ratio):
    eye, glint = drawn_eye(), inside(*place, 5, 5)
    lit = replace(eye, picture=Picture(np.where(glint, np.uint8(255), eye.image)))
    assert np.array_equal(dilate(lit, ratio).image > 150, lit.image > 150)
    assert np.array_equal(dilate(lit, ratio).mask, dilate(eye, ratio).mask)


@pytest.mark.parametrize("ratio", [0.2, 0.7])
def test_a_lit_pupil_is_not_taken_for_a_glint(ratio):
    eye = drawn_eye()
    dilated = dilate(replace(eye, picture=Picture(np.where(eye.mask == 3, 220, eye.image))), ratio)
    assert iou(dilated.image > 210, dilated.mask == 3) > 0.9


def test_a_lash_stays_where_it_is_and_a_crypt_moves():
    eye = drawn_eye(lid=40, texture=0)
    image = eye.image.copy()
    cv2.line(image, (55, 40), (48, 85), 30, 2)
    cv2.line(image, (145, 100), (155, 100), 30, 2)
    dilated = dilate(replace(eye, picture=Picture(image)), 0.2)
    before, after = (image < 60) & (eye.mask == 2), (dilated.image < 60) & (dilated.mask == 2)
    assert np.array_equal(before[:, :70], after[:, :70])
    assert np.nonzero(after[:, 130:])[1].mean() + 130 == pytest.approx(142, abs=1)


@given(st.integers(0, 2**32), st.floats(0.02, 0.98), st.floats(-60, 120), st.floats(2, 90))
def test_any_mask_and_circles_give_labels_that_are_sound(seed, ratio, centre, radius):
    rng = np.random.default_rng(seed)
    mask = cv2.resize(rng.integers(0, 4, (6, 6), np.uint8), (60, 50), interpolation=0)
    circles = Geometry(Circle(centre + 0.3 * radius, 25, 0.4 * radius), Circle(centre, 25, radius))
    image = rng.integers(0, 256, (50, 60, 3), np.uint8)
    dilated = dilate(Sample("any", Picture(image), Picture(mask), REGIONS, circles), ratio)
    assert np.array_equal(dilated.image[mask < 2], image[mask < 2])
    assert np.array_equal(np.minimum(dilated.mask, 2), np.minimum(mask, 2))
    assert dilated.geometry.ring()


def test_a_pupil_far_off_centre_stays_inside(colour_eye):
    iris = colour_eye.geometry.iris
    squinting = replace(colour_eye, geometry=Geometry(Circle(iris.x + 40, iris.y, 20), iris))
    assert dilate(squinting, 0.9).geometry.ring()


def test_an_eye_without_a_pupil_is_refused(colour_eye):
    with pytest.raises(EyesetError, match="no pupil"):
        dilate(replace(colour_eye, geometry=Geometry()), 0.5)


def test_a_mask_of_another_size_is_refused(colour_eye):
    with pytest.raises(EyesetError, match="its mask's size"):
        dilate(replace(colour_eye, labels=Picture(colour_eye.mask[1:])), 0.5)


def test_only_training_rows_are_copied_and_copies_inherit(cli, infrared, tmp_path):
    cli("dilate", infrared.path, "--copies", 2, "--ratio", 0.6, 0.6, "--out", tmp_path)
    index = eyeset.open(tmp_path).index.set_index("id")
    copies = index[index.origin == "augmented"]
    assert (len(index), len(copies), set(copies.split)) == (80 + 112, 112, {"train"})
    assert copies.dilation.tolist() == pytest.approx([0.6] * 112)
    identity = ["subject", "eye", "sensor"]
    assert (copies[identity].to_numpy() == index.loc[copies.parent, identity].to_numpy()).all()


def test_dilating_twice_needs_another_seed(cli, infrared, tmp_path):
    cli("dilate", infrared.path, "--copies", 1, "--out", tmp_path / "once")
    again = ("dilate", tmp_path / "once", "--copies", 1, "--out", tmp_path / "twice", "--json")
    assert "another `seed`" in cli(*again).err
    assert cli(*again, "--seed", 1).facts["origins"] == {"augmented": 112, "rendered": 80}


def test_filling_levels_the_bins_and_spreads_the_copies(cli, infrared, tmp_path):
    def counts(dataset):
        return np.histogram(dataset.in_splits("train").column("dilation"), 5, (0.2, 0.7))[0]

    said = cli("dilate", infrared.path, "--fill", "--out", tmp_path).out
    filled, fullest = eyeset.open(tmp_path), counts(infrared).max()
    assert counts(infrared).min() < fullest and counts(filled).tolist() == [fullest] * 5
    assert f"hold {fullest}, {fullest}" in said
    copies = filled.index.parent.value_counts()
    assert copies.max() - copies.min() <= 1


def test_a_loader_with_workers_draws_anew_each_epoch_and_repeats_by_seed(infrared):
    rows = infrared.take(
        [
            *np.flatnonzero(infrared.index.split == "train")[[0] * 4],
            infrared.index.split.eq("test").argmax(),
        ]
    )

    def epochs(count, context):
        seed = torch.Generator().manual_seed(0)
        loader = DataLoader(
            Dilated(rows), 2, num_workers=2, multiprocessing_context=context, generator=seed
        )
        return [torch.cat([batch["mask"] for batch in loader]) for _ in range(count)]

    first, second = epochs(2, "fork")
    assert len({int((mask == 3).sum()) for mask in [*first[:4], *second[:4]]}) >= 7
    assert np.array_equal(first[4], rows[4].mask)
    assert torch.equal(epochs(1, "spawn")[0], first)


@pytest.mark.parametrize("options", [("--copies", 1), ("--fill", "--bins", 1)])
def test_a_row_without_a_mask_is_dilated_by_the_models(cli, colour_eye, tmp_path, options):
    bare = dataset_of([Sample("a", colour_eye.picture)], tmp_path / "bare")
    said = cli("dilate", bare.path, *options, "--ratio", 0.65, 0.7, "--out", tmp_path / "out").out
    kept, copy = eyeset.open(tmp_path / "out")
    assert "shipped model" in said and (kept.mask, copy.label_source) == (None, "model")
    assert iou(copy.mask == 3, dilate(colour_eye, copy.geometry.dilation).mask == 3) > 0.85


def test_the_model_finds_the_lids_for_given_circles_but_never_overrules_them(colour_eye):
    bare = Sample("a", colour_eye.picture, geometry=colour_eye.geometry, geometry_source="provided")
    changed = (dilate(bare, 0.7).image != bare.image).any(axis=2)
    assert (changed & (colour_eye.mask < 2)).sum() < 0.05 * changed.sum()
    elsewhere = replace(bare, geometry=Geometry(Circle(50, 50, 10), Circle(50, 50, 30)))
    assert dilate(elsewhere, 0.7).mask is None


def test_a_set_without_eyes_is_told_so(cli, tmp_path):
    blank = Picture(np.full((120, 160), 90, np.uint8))
    bare = dataset_of([Sample("a", blank)], tmp_path / "bare")
    result = cli("dilate", bare.path, "--out", tmp_path / "out")
    assert result.status == 2 and "masks" in result.err
