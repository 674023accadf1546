from dataclasses import replace

import numpy as np
import pytest

import eyeset
from eyeset import Sample
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import REGIONS
from eyeset.generators.masks import Masks
from eyeset.generators.masks.paper import paper_shapes
from eyeset.generators.masks.shapes import Opening, Shapes
from eyeset.pipeline.entries import entry_for
from tests.building import dataset_of


def test_the_parameters_follow_the_papers_table():
    rng = np.random.default_rng(0)
    drawn = np.array([np.concatenate(paper_shapes(rng)) for _ in range(2000)])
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
    mask = Shapes(Circle(300, 200, 30), Circle(300, 200, 100), Opening(10, 5, 2, 0.5, 0)).mask(
        (640, 480)
    )
    rows, columns = np.nonzero(mask)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (110, 510, 155, 255)


def unlike_the_papers(count, regions=REGIONS):
    """Small, tilted eyes on the left, whose pupils are the wider the larger the iris."""
    rng = np.random.default_rng(0)
    for number in range(count):
        iris = Circle(rng.normal(70, 4), rng.normal(60, 4), rng.uniform(18, 26))
        pupil = iris._replace(r=iris.r * (iris.r / 40 + rng.normal(0, 0.01)))
        opening = Opening(3, 1, rng.normal(1.7, 0.05), 0.85, rng.normal(-12, 2))
        mask = Shapes(pupil, iris, opening).mask((200, 120))
        mask = mask if "sclera" in regions else mask * (mask > 1)
        yield Sample(str(number), Picture(mask), Picture(mask), regions, Geometry(pupil, iris))


def sampled_like(cli, samples, folder):
    source = dataset_of(samples, folder / "source")
    said = cli("fit", "masks", source.path, "--out", folder / "priors").out
    cli("masks", "--model", folder / "priors", "--count", 150, "--out", folder / "masks")
    return source.index, eyeset.open(folder / "masks").index, said


def test_fitted_priors_give_a_sets_frame_spread_and_correlations(cli, tmp_path):
    source, drawn, _ = sampled_like(cli, unlike_the_papers(60), tmp_path)
    assert set(zip(drawn.width, drawn.height, strict=True)) == {(200, 120)}
    for column in ("iris_x", "iris_y", "iris_r", "dilation"):
        assert abs(drawn[column].mean() - source[column].mean()) < 0.3 * source[column].std()
        assert drawn[column].std() == pytest.approx(source[column].std(), rel=0.25)
    assert drawn.dilation.corr(drawn.iris_r) > 0.9
    found = drawn[["x_offset", "y_offset", "x_ratio", "y_ratio", "degree"]].mean()
    assert found.tolist() == pytest.approx([3, 1, 1.7, 0.85, -12], rel=0.1)


def test_what_the_masks_do_not_show_is_the_papers_and_says_so(cli, tmp_path):
    _, drawn, said = sampled_like(cli, unlike_the_papers(20, ("iris", "pupil")), tmp_path)
    assert "do not show x_offset, x_ratio, degree" in said
    tilted = np.hypot(0.85 * np.cos(np.radians(12)), 1.7 * np.sin(np.radians(12)))
    assert [drawn.x_ratio.mean(), drawn.y_ratio.mean()] == pytest.approx([2.08, tilted], rel=0.03)


def test_one_faulty_mask_does_not_widen_the_priors(cli, tmp_path):
    first, *rest = unlike_the_papers(40)
    faulty = replace(first, geometry=Geometry(Circle(190, 5, 1), Circle(190, 5, 2)))
    _, drawn, _ = sampled_like(cli, [faulty, *rest], tmp_path)
    assert drawn.iris_r.min() >= 18 and drawn.iris_x.max() < 90


def test_a_set_without_masks_is_fitted_on_the_models(cli, infrared, tmp_path):
    eyes = list(infrared.in_splits("train").take(range(0, 48, 4)))
    bare = [Sample(eye.id, eye.picture) for eye in eyes]
    blank = Sample("blank", Picture(np.full((192, 256), 90, np.uint8)))
    _, drawn, said = sampled_like(cli, [*bare, blank], tmp_path)
    assert "shipped model made the masks of 12 rows" in said and "Left out 1 row" in said
    truth = np.mean([eye.geometry.iris.r for eye in eyes])
    assert drawn.iris_r.mean() == pytest.approx(truth, rel=0.05)


def test_a_pipeline_fits_priors_and_samples_from_them(infrared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "datasets").mkdir()
    (tmp_path / "datasets/eyes").symlink_to(infrared.path)
    sections = {
        **{verb: {} for verb in ("ingest", "derive", "merge")},
        "source": {"eyes": {}},
        "fit": {"priors": {"use": "masks", "from": "eyes"}},
        "generate": {"more": {"use": "masks-like", "from": "eyes", "model": "priors", "count": 3}},
    }
    for entry in (entry_for(sections, "fit", "priors"), entry_for(sections, "generate", "more")):
        entry.step.run(entry.out)
    made = eyeset.open("datasets/more")
    assert (made.content, made[0].size) == ("masks", (256, 192))
    assert np.array_equal(made[2].mask, Masks(model="generators/priors").make(2).mask)


def test_a_generator_of_another_kind_is_refused(cli, infrared, tmp_path):
    cli(
        "fit",
        "pix2pix",
        infrared.path,
        "--size",
        32,
        "--width",
        2,
        "--steps",
        1,
        "--form",
        "paper",
        "--out",
        tmp_path / "g",
    )
    result = cli("masks", "--model", tmp_path / "g", "--out", tmp_path / "masks")
    assert result.status == 2 and "eyeset fit masks" in result.err
