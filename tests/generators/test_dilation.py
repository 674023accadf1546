from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eyeset
from eyeset import EyesetError, Sample, dilate
from eyeset.eye.geometry import Circle, Geometry, fit_geometry
from eyeset.eye.picture import Picture
from eyeset.eye.strip import strip_of
from tests.building import dataset_of

ratios = st.floats(0.15, 0.8)


@pytest.mark.parametrize("interpolation", ["bilinear", "nearest"])
def test_the_same_ratio_changes_nothing(colour_eye, interpolation):
    same = dilate(colour_eye, colour_eye.geometry.dilation, interpolation)
    assert np.array_equal(same.image, colour_eye.image)
    assert np.array_equal(same.mask, colour_eye.mask)
    assert same.geometry == colour_eye.geometry


def test_concentric_circles_follow_the_papers_equation():
    y, x = np.mgrid[:201, :201]
    radius = np.hypot(x - 100, y - 100)
    circles = Geometry(Circle(100, 100, 30), Circle(100, 100, 90))
    raw = np.rint(100 * radius).astype(np.uint16)
    dilated = dilate(Sample("radii", Picture(raw), geometry=circles, bit_depth=16), 0.6)
    expected = np.interp(radius, [0, 54, 90, 200], [0, 30, 90, 200])
    np.testing.assert_allclose(dilated.raw[radius > 5] / 100, expected[radius > 5], atol=0.06)


@given(ratios)
def test_image_mask_and_circles_change_together(colour_eye, ratio):
    dilated = dilate(colour_eye, ratio)
    assert dilated.geometry.dilation == pytest.approx(ratio)
    assert fit_geometry(dilated.mask).pupil == pytest.approx(dilated.geometry.pupil, abs=1.5)
    grey = dilated.image.mean(axis=2)
    assert np.percentile(grey[dilated.mask == 3], 75) < np.percentile(grey[dilated.mask == 2], 10)


@given(ratios)
def test_lids_stay_where_they_are_and_are_never_drawn_in(colour_eye, ratio):
    outside = colour_eye.mask < 2
    image = np.where(outside, 255, 0).astype(np.uint8)
    dilated = dilate(replace(colour_eye, picture=Picture(image)), ratio)
    assert np.array_equal(dilated.image, image)
    assert np.array_equal(dilated.mask[outside], colour_eye.mask[outside])
    assert (dilated.mask[~outside] >= 2).all()


def test_the_rubber_sheet_stays_the_same(colour_eye):
    before, after = (strip_of(eye, 20, 240) for eye in (colour_eye, dilate(colour_eye, 0.6)))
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


def test_a_pupil_far_off_centre_stays_inside(colour_eye):
    iris = colour_eye.geometry.iris
    squinting = replace(colour_eye, geometry=Geometry(Circle(iris.x + 40, iris.y, 20), iris))
    assert dilate(squinting, 0.9).geometry.ring()


def test_an_eye_without_a_pupil_is_refused(colour_eye):
    with pytest.raises(EyesetError, match="no pupil"):
        dilate(replace(colour_eye, geometry=Geometry()), 0.5)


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


def test_a_set_without_masks_is_told_so(cli, colour_eye, tmp_path):
    bare = dataset_of([Sample("a", colour_eye.picture)], tmp_path / "bare")
    result = cli("dilate", bare.path, "--out", tmp_path / "out")
    assert result.status == 2 and "masks" in result.err
