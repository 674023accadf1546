"""Populations, groups and splits."""

import cv2
import numpy as np

from eyeset.eye import lookalikes
from eyeset.eye.lookalikes import lookalike_clusters, thumbnail
from eyeset.layouts.ingest import Ingest
from tests.layouts.sources import eye, ingested, photos, write


def scene(seed):
    coarse = np.random.default_rng(seed).integers(0, 255, (6, 8), np.uint8) // 2 + 60 * (seed % 3)
    return cv2.resize(coarse, (160, 120), interpolation=cv2.INTER_CUBIC)


def clusters(images):
    thumbnails = np.array([*map(thumbnail, images)])
    return lookalike_clusters(thumbnails, [f"{n:03}" for n in range(len(images))])


def test_copies_mirrors_and_next_frames_stay_together():
    images = [scene(seed) for seed in range(20)]
    images += [images[1] // 2, np.ascontiguousarray(images[5][:, ::-1]), np.roll(images[9], 3, 1)]
    found = clusters(images)
    assert found[20:] == [found[1], found[5], found[9]]
    assert len({*found}) == 20


def test_copies_and_mirrors_are_found_among_too_many_frames_for_all_pairs(monkeypatch):
    images = [scene(seed) for seed in range(150)]
    images += [np.ascontiguousarray(images[n][:, :: (-1) ** n]) // 2 for n in range(0, 150, 7)]
    among_all_pairs = clusters(images)
    assert among_all_pairs[150:] == among_all_pairs[:150:7]
    monkeypatch.setattr(lookalikes, "_ALL_PAIRS", 40)
    monkeypatch.setattr(lookalikes, "_LEAF", 30)
    assert clusters(images) == among_all_pairs


def test_a_chain_of_look_alikes_does_not_swallow_the_set_but_copies_may():
    chain = [np.roll(scene(0), 3 * step, 1) for step in range(30)]
    assert max(map(clusters(chain).count, clusters(chain))) == 9
    assert len({*clusters([scene(0)] * 30)}) == 1


def test_rows_without_subjects_are_split_by_group(root):
    for number in range(16):
        write(root / f"{number}.png", scene(number % 12))
    dataset = ingested(root)
    index = dataset.index
    assert {*index["split"]} == {"train", "val", "test"}
    assert index.groupby("image_sha256")["split"].nunique().max() == 1
    assert (
        index["group"] == index.groupby("group")["image_sha256"].transform("min").str[:16]
    ).all()
    assert not dataset.manifest.counts["subject_disjoint"]


def test_a_subjects_rows_lie_together_in_one_split(root):
    photos(root, *(f"{shot}_{subject}.png" for shot in range(2) for subject in range(5)))
    dataset = ingested(root, pattern="{n}_{subject}.png")
    assert dataset.column("subject") == [*"0011223344"]
    assert dataset.index.groupby("subject")["split"].nunique().max() == 1
    assert {*dataset.column("split")} == {"train", "val", "test"}


def test_given_splits_stand_even_if_they_leak(root, tmp_path):
    photos(root, "a.png", "b.png", "c.png", "d.png")
    write(root / "metadata.csv", "file,subject,split\na,1,train\nb,1,test\nc,2,Validation\nd,2,\n")
    assert ingested(root).column("split") == ["train", "test", "val", "val"]
    assert "subjects 1 on both sides" in Ingest(path=root).run(tmp_path / "out").text


def test_provenance(root, tmp_path):
    plain = ingested(photos(root, "a.png"))
    assert (plain.manifest.licence, plain.manifest.real) == (["unstated"], True)
    other = ingested(write(tmp_path / "other/a.png", eye(1).image).parent)
    assert plain[0].population != other[0].population
    stated = ingested(root, licence="CC-BY-4.0", population="clinic")
    assert (stated.manifest.licence, stated[0].population) == (["CC-BY-4.0"], "clinic")
