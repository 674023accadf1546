import numpy as np
import pytest

from eyeset.eye.code import COLUMNS, ROWS, encode
from eyeset.eye.geometry import fit_geometry
from eyeset.eye.hamming import distances, pack
from eyeset.eye.strip import strip_of
from eyeset.generators.render.step import Render


def test_masks_circles_and_images_agree(infrared):
    for sample in infrared.take(range(0, 80, 7)):
        fitted = fit_geometry(sample.mask)
        assert fitted.pupil == pytest.approx(sample.geometry.pupil, abs=0.6)
        assert fitted.iris == pytest.approx(sample.geometry.iris, abs=1.2)
        sclera, iris, pupil = (np.median(sample.image[sample.mask == n]) for n in (1, 2, 3))
        assert pupil + 20 < iris < sclera - 20


def test_each_eye_keeps_a_texture_of_its_own(infrared):
    rows = infrared.where("sensor = 'nir-a'")
    codes = np.array([pack(encode(strip_of(sample, ROWS, COLUMNS))) for sample in rows])
    irises = (rows.index.subject + rows.index.eye).to_numpy()
    scored, same = distances(codes, codes), irises[:, None] == irises
    assert scored[same].max() < 0.3 < scored[~same].min()


def test_every_eye_is_seen_by_both_sensors(infrared):
    captures = infrared.index.groupby(["subject", "eye", "sensor"]).size()
    assert captures.tolist() == [2] * 40


def test_count_gives_exactly_that_many(cli, tmp_path):
    made = cli("render", "--count", 11, "--width", 64, "--height", 48, "--out", tmp_path, "--json")
    assert (made.facts["rows"], made.facts["subjects"]) == (11, 2)


@pytest.mark.parametrize("size", [(32, 32), (32, 400), (400, 32)])
def test_any_frame_holds_an_eye(size):
    sample = Render(width=size[0], height=size[1], spectrum="colour").make(1)
    assert sample.image.shape == (size[1], size[0], 3)
    assert set(np.unique(sample.mask)) == {0, 1, 2, 3}


@pytest.fixture(scope="module")
def wide():
    eyes = Render(conditions="wide", count=160, captures=2, width=128, height=96)
    return [eyes.make(number) for number in range(160)]


def test_wide_masks_are_exactly_the_ellipses_that_the_row_states(wide):
    y, x = np.mgrid[:96, :128]
    for sample in (sample for sample in wide if sample.geometry.iris):
        for circle, label in ((sample.geometry.iris, 2), (sample.geometry.pupil, 3)):
            turned = (x - circle.x + 1j * (y - circle.y)) / np.exp(1j * sample.extra["iris_slant"])
            beyond = np.hypot(turned.real / sample.extra["iris_aspect"], turned.imag) - circle.r
            clear = (sample.mask > 0) & (np.abs(beyond) > 0.01)
            assert np.array_equal((sample.mask >= label)[clear], (beyond < 0)[clear])


def test_wide_conditions_are_wide(wide):
    seen = [sample for sample in wide if sample.geometry.iris]
    radii = [sample.geometry.iris.r / 96 for sample in seen]
    assert min(radii) < 0.08 and max(radii) > 0.42
    assert min(sample.extra["iris_aspect"] for sample in seen) < 0.75
    assert {sample.extra["gaze"] for sample in wide} == set("slrud")
    assert {sample.extra["glasses"] for sample in wide} == {True, False}
    assert {sample.image.ndim for sample in wide} == {2, 3}
    assert 2 < len(wide) - len(seen) < 30, "some eyes are shut or out of the frame"
    assert all((sample.mask >= 2).any() == (sample in seen) for sample in wide)


def test_glasses_change_the_image_and_not_the_mask():
    without, worn = (Render(glasses=share, width=160, height=120).make(0) for share in (0, 1))
    assert np.array_equal(without.mask, worn.mask) and worn.extra["glasses"]
    assert np.abs(without.image.astype(int) - worn.image).mean() > 3


def test_an_unknown_sensor_is_named(cli, tmp_path):
    result = cli("render", "--sensors", "phone-aa", "--out", tmp_path)
    assert result.status == 2 and "Did you mean `phone-a`" in result.err
