"""What users have stored must always open. The files under stored/ are never written again."""

from pathlib import Path

import numpy as np

import eyeset
from eyeset.networks.segmenter import Segmenter

FORMAT_1 = Path(__file__).parent / "stored/format-1"


def test_a_format_1_dataset_opens_whole():
    dataset = eyeset.open(FORMAT_1 / "dataset")
    assert dataset.column("id") == ["001_L_nir-a_1", "001_R_nir-a_1", "002_L_nir-a_1"]
    assert dataset.column("split") == ["train", "train", "test"]
    assert [sample.image.sum() for sample in dataset] == [852250, 779063, 1093645]
    assert np.bincount(dataset[0].mask.ravel()).tolist() == [6120, 332, 412, 48]
    assert dataset[0].geometry.iris == (54.304, 41.727, 12.718)
    assert dataset.rejected.empty


def test_a_format_1_model_still_finds_the_iris():
    eye = eyeset.open(FORMAT_1 / "dataset")[0]
    found, true = Segmenter.load(FORMAT_1 / "model").segment(eye.image).mask >= 2, eye.mask >= 2
    assert (found & true).sum() / (found | true).sum() > 0.7
