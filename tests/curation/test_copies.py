from dataclasses import replace

import cv2
import numpy as np
import pytest

import eyeset
from eyeset.curation import faults
from eyeset.curation.copies.forest import neighbours
from eyeset.curation.copies.placement import Placement, refined
from eyeset.curation.copies.recompression import recompressed
from eyeset.curation.filters import smooth
from eyeset.eye.picture import Picture, decode, encode
from eyeset.eye.regions import NONE, SCLERA


@pytest.mark.parametrize("fault", faults.COPIES)
def test_each_kind_of_copy_is_paired_with_its_original(audit, eyes, fault):
    rng = np.random.default_rng(0)
    made = [replace(fault(eye, rng), id=f"{eye.id} copy") for eye in eyes[:24:4]]
    found = audit([replace(row, labels=None) for row in (*eyes[:24], *made)]).of("duplicate")
    pairs = {(copy.id, copy.id.removesuffix(" copy")) for copy in made}
    assert set(zip(found.id, found.other_id, strict=True)) == pairs | {p[::-1] for p in pairs}
    assert found.detail.str.contains(fault.__name__).all()


def test_two_frames_of_a_still_eye_are_not_copies(audit, eyes):
    rng, scene = np.random.default_rng(0), smooth(eyes[0].image, 3)
    frames = [(scene + rng.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8) for _ in "abc"]
    rows = [replace(eyes[0], id=str(n), picture=Picture(frame)) for n, frame in enumerate(frames)]
    assert not audit(rows).ids("duplicate")


def test_declared_children_are_not_copies(audit, eyes):
    same = [eyes[0].child(name, "augmented") for name in "ab"]
    dilated = [eyeset.dilate(eyes[1], ratio) for ratio in (0.4, 0.41)]
    orphans = [replace(row, id=str(n), parent=eyes[1].id) for n, row in enumerate(dilated)]
    assert not audit([eyes[0], *same, *orphans]).ids("duplicate")


def test_one_image_with_two_masks_reports_their_disagreement(audit, eyes):
    mask = eyes[0].mask
    other = replace(eyes[0], id="other", labels=Picture(np.where(mask == SCLERA, NONE, mask)))
    result = audit([eyes[0], other])
    share = 100 * (mask == SCLERA).sum() / (mask != NONE).sum()
    assert result.of("duplicate").detail.str.contains(f"disagree on {share:.1f}%").all()
    assert result.ids("mask_conflict") == {eyes[0].id, "other"}


def test_against_finds_copies_in_another_dataset_under_any_id(audit, eyes, stored):
    rng = np.random.default_rng(0)
    theirs = [replace(faults.mirrored(eyes[1], rng), id=eyes[0].id), eyes[2], *eyes[8:10]]
    theirs.append(replace(eyes[8], id="their own copy"))
    found = audit(eyes[:4], against=stored(theirs).path).of("duplicate")
    assert dict(zip(found.id, found.other_id, strict=True)) == {
        eyes[1].id: eyes[0].id,
        eyes[2].id: eyes[2].id,
    }


def test_the_forest_finds_what_comparing_all_pairs_finds():
    rng = np.random.default_rng(0)
    points = np.tile(rng.normal(size=(1500, 64)), (2, 1)) + rng.normal(0, 0.05, (3000, 64))
    points[1500:, 32:] *= -1  # mirrored
    terms = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    nearest, _ = neighbours(terms, np.arange(3000), np.ones(3000, bool))
    assert (nearest == np.roll(np.arange(3000), 1500)).mean() > 0.99


def test_a_placement_is_refined_to_a_tenth_of_a_pixel(eyes):
    image, truth = smooth(eyes[0].image, 2), Placement(0.8, 0.8, 20.3, 11.6)
    part = 1.3 * truth.pull(image, (150, 200)) + 9
    assert refined(part, image, Placement(0.81, 0.79, 19, 13)) == pytest.approx(truth, abs=0.1)


@pytest.mark.parametrize("quality", [10, 37, 79])
def test_compression_is_told_from_another_capture(quality):
    rng = np.random.default_rng(0)
    scene = 128 + 400 * smooth(rng.normal(size=(120, 150)), 6)
    one, other = (np.uint8(scene + rng.normal(0, 2, scene.shape)) for _ in "ab")
    assert recompressed(decode(encode(one, quality)), one)
    assert not recompressed(one, other)


@pytest.mark.parametrize("shape", [(1, 1), (2, 40), (37, 50)])
def test_smoothing_agrees_with_opencv(shape):
    plane = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    assert smooth(plane, 0.4) == pytest.approx(cv2.GaussianBlur(plane, (3, 3), 0.4), abs=1e-3)
    if min(shape) != 2:  # which is mirrored more than once
        assert smooth(plane, 2) == pytest.approx(cv2.GaussianBlur(plane, (11, 11), 2), abs=1e-3)
