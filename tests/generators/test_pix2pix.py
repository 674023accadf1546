from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

import eyeset
from eyeset import Sample
from eyeset.eye.geometry import fit_geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import REGIONS
from eyeset.generators.masks import Masks
from eyeset.generators.pix2pix.adversarial import Contest
from eyeset.generators.pix2pix.agreement import agreement
from eyeset.generators.pix2pix.condition import mask_planes
from eyeset.generators.pix2pix.fit import FitPix2Pix
from eyeset.generators.pix2pix.painter import Painter
from eyeset.generators.pix2pix.synthesize import Synthesize
from eyeset.generators.pix2pix.texture import pattern_of, patterned
from eyeset.generators.render.step import Render
from eyeset.networks import checkpoints
from eyeset.networks.pix2pix import Discriminator, Generator
from tests.building import contents, dataset_of


def synthesized(source, folder, **fitting):
    FitPix2Pix(dataset=source.path, **{"size": 32, "width": 4, "steps": 1, **fitting}).run(
        folder / "g"
    )
    Masks(count=6).run(folder / "masks")
    Synthesize(dataset=folder / "masks", model=folder / "g", min_agreement=0).run(folder / "eyes")
    return eyeset.open(folder / "eyes")


def test_the_networks_have_the_papers_shape():
    generator, masks = Generator(256, 2, 1), torch.zeros(1, 3, 256, 256)
    dropouts = [
        round(1 - layer[2](torch.ones(10**5)).bool().float().mean().item(), 1)
        for layer in generator.up
    ]
    assert (len(generator.down), dropouts) == (8, [0.5] * 5 + [0] * 2)
    assert Discriminator(2, 1)(masks, generator(masks)).shape == (1, 1, 15, 15)


def test_the_condition_nests_and_marks_the_unknown():
    certain, unlabelled_sclera = np.array([1, 2, 4, 8]), np.array([0b0011])
    assert mask_planes(certain).tolist() == [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [1, 1, 1]]
    assert mask_planes(unlabelled_sclera).tolist() == [[0, -1, -1]]


@pytest.fixture(scope="module")
def brief(infrared, tmp_path_factory):
    """A generator that has hardly trained, and so draws its guide."""
    path = tmp_path_factory.mktemp("brief") / "g"
    FitPix2Pix(dataset=infrared.path, size=64, width=2, steps=1).run(path)
    return path


def shows_its_mask(sample):
    sclera, iris, pupil = (np.median(sample.image[sample.mask == n]) for n in (1, 2, 3))
    return pupil + 15 < iris < sclera - 15


def test_the_papers_form_learns_to_draw_the_eye_that_its_mask_shows(infrared, tmp_path):
    eyes = synthesized(
        infrared, tmp_path, form="paper", size=64, width=8, steps=200, learning_rate=3e-3
    )
    assert all(map(shows_its_mask, eyes))
    trained_on = sorted(set(infrared.where("split = 'train'").index.subject))
    assert eyes.manifest.fitted_on.subjects == {"rendered-0": trained_on}
    assert eyes.index.subject.isna().all()

    again = Synthesize(dataset=tmp_path / "masks", model=tmp_path / "g", min_agreement=0, seed=1)
    again.run(tmp_path / "other")
    assert not np.array_equal(eyeset.open(tmp_path / "other")[0].image, eyes[0].image)


def test_training_brings_the_guided_form_nearer_to_its_source(infrared, tmp_path):
    def error(steps):
        fit = FitPix2Pix(
            dataset=infrared.path, size=32, width=8, steps=steps, refining=1, learning_rate=3e-3
        )
        return fit.run().details["mean_error"]

    assert error(100) < 0.95 * error(8)


def test_generated_irises_have_the_sources_contrast_and_a_pattern_of_their_own(
    infrared, brief, tmp_path
):
    some = dataset_of(infrared.in_splits("train").take(range(0, 56, 4)), tmp_path / "some")
    Synthesize(dataset=some.path, model=brief, min_agreement=0).run(tmp_path / "eyes")
    eyes = eyeset.open(tmp_path / "eyes")
    ours, theirs = ([pattern_of(sample) for sample in rows] for rows in (eyes, some))
    contrasts = [np.median([pattern.std() for pattern in side]) for side in (ours, theirs)]
    assert contrasts[0] == pytest.approx(contrasts[1], rel=0.35)
    assert eyes.index.fitted_distance.min() > eyes.index.fitted_threshold.max() > 0.2


def test_an_iris_loses_most_of_its_pattern_before_the_networks_see_it():
    eye = Render().make(0)
    plain = replace(eye, picture=Picture(patterned(eye.image, eye, -pattern_of(eye).data)))
    assert pattern_of(plain).std() < 0.4 * pattern_of(eye).std()
    skin = cv2.dilate(eye.mask, np.ones((3, 3), np.uint8)) < 2
    assert np.array_equal(plain.image[skin], eye.image[skin])


def test_a_fit_that_is_stopped_ends_on_the_same_bytes(infrared, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(checkpoints, "SECONDS", 0)
    few = dataset_of(infrared.in_splits("train").take(range(6)), tmp_path / "few")
    fit, advance, done = (
        FitPix2Pix(dataset=few.path, size=32, width=2, steps=4, refining=2),
        Contest.advance,
        [],
    )
    fit.run(tmp_path / "unbroken")

    def stopping_once(contest, share, rng):
        advance(contest, share, rng)
        done.append(share)
        if done == [0, 0, 0.25, 0.25, 0.5]:
            raise KeyboardInterrupt

    monkeypatch.setattr(Contest, "advance", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        fit.run(tmp_path / "resumed")
    assert not (tmp_path / "resumed").exists()
    fit.run(tmp_path / "resumed")
    assert done[5:] == [0.5, 0.5, 0.75, 0.75]
    assert contents(tmp_path / "resumed") == contents(tmp_path / "unbroken")
    assert not list(checkpoints.checkpoint_root().iterdir())


def test_glasses_come_on_request(cli, infrared, brief, tmp_path):
    def worn(eye, word, dimming):
        return replace(eye, picture=Picture(eye.image // dimming)).noting(glasses=word)

    eyes = list(infrared.in_splits("train").take(range(8)))
    source = [worn(eye, "Yes", 3) for eye in eyes[:4]] + [worn(eye, "no", 1) for eye in eyes[4:]]
    mixed = synthesized(dataset_of(source, tmp_path / "source"), tmp_path)
    assert set(mixed.index.glasses) == {True, False}
    command = ("synthesize", tmp_path / "masks", "--min-agreement", 0, "--out", tmp_path / "asked")
    for word in ("with", "without"):
        cli(*command, "--model", tmp_path / "g", "--glasses", word)
        for sample in eyeset.open(tmp_path / "asked"):
            assert sample.extra["glasses"] == (sample.image.mean() < 70) == (word == "with")
    refused = cli(*command, "--model", brief, "--glasses", "with")
    assert refused.status == 2 and "`glasses` column" in refused.err


def test_copies_and_images_that_belie_their_masks_are_rejected(
    cli, infrared, brief, tmp_path, monkeypatch
):
    seen, unseen = infrared.in_splits("train"), infrared.in_splits("test")
    mirrored = replace(
        seen[9], picture=Picture(seen[9].image[:, ::-1].copy()), geometry_source=None
    )
    rows = [seen[0], mirrored.with_mask(seen[9].mask[:, ::-1].copy()), unseen[0], unseen[1]]
    noise = np.random.default_rng(0).normal(0, 2, seen[0].image.shape)
    images = [
        np.clip(0.8 * cv2.GaussianBlur(rows[0].image, (0, 0), 1) + noise, 0, 255).astype(np.uint8),
        rows[1].image,
        np.roll(rows[2].image, 25, axis=1),
        rows[3].image,
    ]
    planted = dict(zip((row.id for row in rows), images, strict=True))
    monkeypatch.setattr(Painter, "paint", lambda _, sample, rng: planted[sample.parent])
    command = (
        "synthesize",
        dataset_of(rows, tmp_path / "masks").path,
        "--model",
        brief,
        "--out",
        tmp_path / "out",
    )
    said, made = cli(*command).out, eyeset.open(tmp_path / "out")
    reasons = [reason.partition(":")[0] for reason in made.rejected.reason]
    assert reasons == ["copies a training image"] * 2 + ["disagrees with its mask"]
    assert made.column("parent") == [rows[3].id] and made.index.mask_agreement.item() > 0.8
    assert "Rejected 3" in said
    assert "Every image was rejected" in cli(*command, "--min-agreement", 1).err


def test_agreement_leaves_out_what_a_mask_does_not_label(colour_eye):
    found = colour_eye.mask
    solid = replace(colour_eye, labels=Picture(np.uint8(2) * (found >= 2)), regions=("iris",))
    assert agreement(solid, found, REGIONS) == 1
    assert agreement(replace(solid, regions=("iris", "pupil")), found, REGIONS) < 0.95
    assert agreement(solid, found, ("sclera",)) is None
    unseen_pupil = np.minimum(found, 2)
    assert agreement(colour_eye, unseen_pupil, REGIONS) < 0.95
    assert agreement(colour_eye, unseen_pupil, REGIONS, pupils_show=False) == 1


def test_a_source_without_masks_is_fitted_on_the_models(cli, infrared, tmp_path):
    bare = [Sample(eye.id, eye.picture) for eye in infrared.take(range(4))]
    eyes = synthesized(dataset_of(bare, tmp_path / "bare"), tmp_path, size=128)
    assert all(map(shows_its_mask, eyes))
    fit = FitPix2Pix(dataset=tmp_path / "bare", size=32, width=2, steps=1)
    assert "shipped model made the masks of 4 rows" in fit.run().text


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
