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
