import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyeset.eye.geometry import Circle, Geometry, fit_geometry, ring_depth
from eyeset.eye.regions import known_regions, possible_labels
from eyeset.generators.masks.paper import FRAME, paper_shapes


@given(st.integers(0, 10_000))
def test_circles_are_found_behind_the_lids(seed):
    pupil, iris, _ = shapes = paper_shapes(np.random.default_rng(seed))
    found = fit_geometry(shapes.mask(FRAME))
    assert found.pupil == pytest.approx(pupil, abs=0.5)
    assert found.iris == pytest.approx(iris, abs=1.5)


@given(st.integers(0, 10_000))
def test_the_iris_is_found_where_no_sclera_is_labelled(seed):
    _, iris, _ = shapes = paper_shapes(np.random.default_rng(seed))
    mask = shapes.mask(FRAME)
    mask[mask == 1] = 0
    assert fit_geometry(mask).iris == pytest.approx(iris, abs=0.04 * iris.r)


def test_the_flat_side_of_an_off_axis_iris_does_not_inflate_its_circle():
    mask = np.zeros((300, 400), np.uint8)
    mask[60:240, 50:230] = 1
    cv2.ellipse(mask, (250, 150), (50, 80), 0, 0, 360, 2, -1)
    assert fit_geometry(mask).iris == pytest.approx((250, 150, 80), abs=20)
    assert fit_geometry(mask).iris.r < 86


def test_an_iris_more_than_half_hidden_is_still_found():
    y, x = np.mgrid[:300, :400]
    mask = np.where(np.hypot(x - 200, y - 100) <= 90, 2, 1).astype(np.uint8) * (y > 140)
    assert fit_geometry(mask).iris == pytest.approx((200, 100, 90), abs=1.5)


def test_specks_do_not_move_the_circles(colour_eye):
    mask = colour_eye.mask.copy()
    mask[5:55, 5:55], mask[450:470, 600:620] = 2, 3
    assert fit_geometry(mask) == fit_geometry(colour_eye.mask)


@pytest.mark.parametrize("label", [0, 1])
def test_a_mask_without_iris_or_pupil_has_no_circles(label):
    assert fit_geometry(np.full((20, 30), label, np.uint8)) == Geometry()


@given(st.floats(0, 1), st.floats(0, 6.28))
def test_depth_inverts_the_rubber_sheet(depth, angle):
    pupil, iris = Circle(108, 95, 30), Circle(100, 100, 90)
    x, y, r = np.add(pupil, depth * np.subtract(iris, pupil))
    found = ring_depth(x + r * np.cos(angle), y + r * np.sin(angle), pupil, iris)
    assert found == pytest.approx(depth, abs=1e-9)


def test_an_iris_with_no_pupil_drawn_has_an_unknown_pupil():
    mask = np.array([[0, 1, 2]], np.uint8)
    assert known_regions(mask, ("sclera", "iris", "pupil")) == ("sclera", "iris")


def test_an_unlabelled_region_is_unknown_not_background():
    mask = np.zeros((9, 9), np.uint8)
    mask[2:7, 2:7], mask[4, 4] = 2, 0
    possible = possible_labels(mask, ("iris",))
    assert (possible[0, 0], possible[2, 2], possible[4, 4]) == (0b0011, 0b1100, 0b1011)
    assert possible_labels(mask, ("sclera", "iris", "pupil"))[4, 4] == 0b0001
