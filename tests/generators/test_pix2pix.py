from dataclasses import replace

import numpy as np
import pytest
import torch

import eyeset
from eyeset.eye.geometry import fit_geometry
from eyeset.eye.picture import Picture
from eyeset.generators.masks import Masks
from eyeset.generators.pix2pix.condition import condition
from eyeset.generators.pix2pix.fit import FitPix2Pix
from eyeset.generators.pix2pix.synthesize import Synthesize
from eyeset.generators.render.step import Render
from eyeset.networks.pix2pix import Discriminator, Generator
from tests.building import dataset_of


def synthesized(source, folder, **fitting):
    FitPix2Pix(dataset=source.path, **{"size": 32, "width": 4, "steps": 1, **fitting}).run(
        folder / "g"
    )
    Masks(count=6).run(folder / "masks")
    Synthesize(dataset=folder / "masks", model=folder / "g").run(folder / "eyes")
    return eyeset.open(folder / "eyes")


def test_the_networks_have_the_papers_shape():
    generator, masks = Generator(256, 2, 1), torch.zeros(1, 3, 256, 256)
    dropouts = [layer[2].p for layer in generator.up]
    assert (len(generator.down), dropouts) == (8, [0.5] * 5 + [0] * 2)
    assert Discriminator(2, 1)(masks, generator(masks)).shape == (1, 1, 15, 15)


def test_the_condition_nests_and_marks_the_unknown():
    certain, unlabelled_sclera = np.array([1, 2, 4, 8]), np.array([0b0011])
    assert condition(certain).tolist() == [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [1, 1, 1]]
    assert condition(unlabelled_sclera).tolist() == [[0, -1, -1]]


def test_a_fitted_generator_draws_the_eye_that_its_mask_shows(infrared, tmp_path):
    eyes = synthesized(infrared, tmp_path, size=64, width=8, steps=200, learning_rate=3e-3)
    for sample in eyes:
        sclera, iris, pupil = (np.median(sample.image[sample.mask == n]) for n in (1, 2, 3))
        assert pupil + 15 < iris < sclera - 15
    trained_on = sorted(set(infrared.where("split = 'train'").index.subject))
    assert eyes.manifest.fitted_on.subjects == {"rendered-0": trained_on}
    assert eyes.index.subject.isna().all()

    Synthesize(dataset=tmp_path / "masks", model=tmp_path / "g", seed=1).run(tmp_path / "other")
    assert not np.array_equal(eyeset.open(tmp_path / "other")[0].image, eyes[0].image)


def test_a_640x480_source_keeps_the_papers_geometry(tmp_path):
    eyes = synthesized(dataset_of([Render().make(0)], tmp_path / "source"), tmp_path)
    for sample, mask in zip(eyes, eyeset.open(tmp_path / "masks"), strict=True):
        assert (sample.raw.shape, sample.raw.dtype) == ((480, 640), np.uint8)
        assert np.array_equal(sample.mask, mask.mask)
        assert (sample.geometry, sample.parent) == (mask.geometry, mask.id)


def test_another_source_gives_its_size_colour_and_regions(tmp_path):
    square = [
        Render(spectrum="colour", width=200, height=200, test=0, val=0).make(n) for n in range(4)
    ]
    no_sclera = [
        replace(eye, labels=Picture(eye.mask * (eye.mask > 1)), regions=("iris", "pupil"))
        for eye in square
    ]
    source = dataset_of(no_sclera, tmp_path / "source")
    eyes = synthesized(source, tmp_path)
    assert eyes.index.iris_r.median() == pytest.approx(source.index.iris_r.median(), abs=0.01)
    for sample in eyes:
        assert (sample.image.shape, sample.regions) == ((200, 200, 3), ("iris", "pupil"))
        assert set(np.unique(sample.mask)) == {0, 2, 3}
        assert fit_geometry(sample.mask).pupil == pytest.approx(sample.geometry.pupil, abs=0.6)
