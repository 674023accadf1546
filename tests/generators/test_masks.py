import numpy as np
import pytest

from eyeset.eye.geometry import Circle
from eyeset.generators.masks import Masks, Opening, draw_mask, sample_parameters


def test_the_parameters_follow_the_papers_table():
    rng = np.random.default_rng(0)
    drawn = np.array([np.concatenate(sample_parameters(rng)) for _ in range(2000)])
    means = [363.18, 222.68, 35.87, 360.28, 222.28, 94.57, -2.59, 8.03, 2.08, 0.76, 2.24]
    deviations = np.array([48.78, 41.93, 8.03, 48.85, 42.11, 7.41, 17.24, 9.5, 0.16, 0.1, 4.07])
    assert (np.abs(drawn.mean(0) - means) < 0.15 * deviations).all()
    np.testing.assert_allclose(drawn.std(0), deviations, rtol=0.15)


def test_wide_draws_keep_the_ranges_and_show_the_whole_pupil():
    for sample in map(Masks(spread=5).make, range(40)):
        pupil, iris = sample.geometry.ring()
        assert 20 <= pupil.r <= 60 and 70 <= iris.r <= 120
        assert 1.3 <= sample.extra["x_ratio"] <= 2.5 and 0.4 <= sample.extra["y_ratio"] <= 1.1
        assert (sample.mask == 3).sum() == pytest.approx(np.pi * pupil.r**2, rel=0.02)


def test_the_opening_is_the_ellipse_that_its_parameters_give():
    mask = draw_mask(Circle(300, 200, 30), Circle(300, 200, 100), Opening(10, 5, 2, 0.5, 0))
    rows, columns = np.nonzero(mask)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (110, 510, 155, 255)
