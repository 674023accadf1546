import cv2
import numpy as np
import pytest

from eyeset.eye.edges import Photograph
from eyeset.eye.geometry import Circle
from eyeset.eye.hough import between_lids, hough_ring

PUPIL, IRIS = Circle(196.3, 151.4, 41.0), Circle(200.5, 149.2, 118.0)


def close_up(field=None, lid=None, two_toned=False):
    """A brown iris with a ring lamp in its pupil and a glint on its edge."""
    y, x = np.mgrid[:300, :400]
    rng = np.random.default_rng(0)
    fibres = np.exp(0.9 * cv2.GaussianBlur(rng.normal(size=x.shape), (0, 0), 2))
    fibres[np.hypot(x - PUPIL.x, y - PUPIL.y) < 70] *= 0.4 if two_toned else 1
    image = np.full((*x.shape, 3), 215.0)
    for circle, colour in ((IRIS, fibres[..., None] * (130, 80, 40)), (PUPIL, 12)):
        cover = np.clip(circle.r + 0.5 - np.hypot(x - circle.x, y - circle.y), 0, 1)[..., None]
        image += cover * (colour - image)
    image[np.abs(np.hypot(x - 192, y - 148) - 17) < 4] = 255
    image[np.hypot(x - 232, y - 170) < 12] = 255
    if lid:
        image[y < IRIS.y - lid * IRIS.r + 0.001 * (x - IRIS.x) ** 2] = (220, 170, 150)
    if field:
        image[np.hypot(x - IRIS.x, y - IRIS.y) > field * IRIS.r] = 2
    return Photograph(cv2.GaussianBlur(image, (0, 0), 0.8).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("field", [None, 1.0, 1.1, 1.4])
def test_the_circles_are_found_whatever_surrounds_them(field):
    ring = hough_ring(close_up(field))
    assert ring.pupil == pytest.approx(PUPIL, abs=1)
    assert ring.iris == pytest.approx(IRIS, abs=2.5)


def test_a_dark_inner_ring_is_not_taken_for_the_iris():
    assert hough_ring(close_up(1.06, two_toned=True)).iris == pytest.approx(IRIS, abs=2.5)


def test_a_rough_guess_is_brought_onto_the_edges():
    ring = close_up(1.2).ring_near(Circle(200, 147, 46), Circle(196, 153, 112))
    assert ring.pupil == pytest.approx(PUPIL, abs=1)
    assert ring.iris == pytest.approx(IRIS, abs=1.5)


@pytest.mark.parametrize(("lid", "top"), [(None, 0), (0.6, 149.2 - 0.6 * 118)])
def test_a_lid_is_masked_only_where_there_is_one(lid, top):
    middle = between_lids(close_up(lid=lid), PUPIL, IRIS)[:, 200]
    assert top <= middle.argmax() < top + 10 and middle[-1]


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (120, 160), (120, 160, 3)])
@pytest.mark.parametrize("greys", [(0, 1), (255, 256), (0, 256)])
def test_a_picture_of_nothing_has_no_iris(shape, greys):
    image = np.random.default_rng(0).integers(*greys, shape).astype(np.uint8)
    assert hough_ring(Photograph(image)) is None
