import io
import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image

import eyeset
from eyeset import EyesetError, Sample
from eyeset.datasets import shards, writer
from eyeset.eye.picture import Picture
from tests.building import dataset_of


@pytest.fixture
def copy(infrared, tmp_path):
    return shutil.copytree(infrared.path, tmp_path / "copy")


def test_a_sample_comes_back_as_it_went_in(colour_eye, tmp_path):
    stored = dataset_of([colour_eye], tmp_path / "ds")[0]
    assert stored.image.shape == (480, 640, 3)
    assert np.array_equal(stored.image, colour_eye.image)
    assert np.array_equal(stored.mask, colour_eye.mask)
    pictures = {"picture": None, "labels": None}
    assert vars(replace(stored, **pictures)) == vars(replace(colour_eye, **pictures))


def test_twelve_bits_keep_their_range(tmp_path):
    raw = np.array([[0, 2048, 4095]], np.uint16)
    stored = dataset_of([Sample("a", Picture(raw), bit_depth=12)], tmp_path / "ds")[0]
    assert stored.raw.tolist() == [[0, 2048, 4095]]
    assert stored.image.tolist() == [[0, 128, 255]]
    assert stored.mask is None


def test_rows_are_found_across_groups_shards_and_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 4000)
    monkeypatch.setattr(writer, "_BATCH", 16)
    samples = [
        Sample(str(n), Picture(np.full((4, 4), n, np.uint8)), extra={"late": n} if n > 99 else {})
        for n in range(200)
    ]
    dataset = dataset_of(samples, tmp_path / "ds")
    assert len(list((dataset.path / "images").iterdir())) > 1
    order = np.random.default_rng(0).permutation(200)
    assert [dataset[n].image[0, 0] for n in order] == order.tolist()
    assert (dataset[-1].extra, dataset[0].extra) == ({"late": 199}, {"late": None})
    with pytest.raises(IndexError):
        dataset[200]


def test_pandas_and_pillow_read_the_files_without_eyeset(infrared):
    images = pd.read_parquet(infrared.path / "images")
    assert images["id"].tolist() == pd.read_parquet(infrared.path / "index.parquet")["id"].tolist()
    assert np.array_equal(Image.open(io.BytesIO(images["image"][5]["bytes"])), infrared[5].image)
    footer = pq.read_metadata(infrared.path / "masks/part-00000.parquet")
    assert max(footer.row_group(n).num_rows for n in range(footer.num_row_groups)) == 8


def test_where_gives_a_view(infrared):
    wide = infrared.index[(infrared.index.dilation > 0.4) & (infrared.index.eye == "L")]
    view = infrared.where("dilation > 0.4").where("eye = 'L'")
    assert 0 < len(view) < len(infrared)
    assert [sample.id for sample in view] == view.index["id"].tolist() == wide["id"].tolist()
    assert len(infrared.where("dilation > 2")) == 0


def test_a_condition_sees_only_the_index(infrared, tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    with pytest.raises(EyesetError, match="disabled"):
        infrared.where(f"1 in (select a from read_csv('{tmp_path}/other.csv'))")
    with pytest.raises(EyesetError, match="dilaton"):
        infrared.where("dilaton > 0.4")


def test_a_view_feeds_a_dataloader_with_workers(infrared):
    from torch.utils.data import DataLoader

    view = pickle.loads(pickle.dumps(infrared.where("split = 'test'")))
    expected = [sample.image.sum() for sample in view]
    batches = DataLoader(view, batch_size=4, num_workers=2, collate_fn=list)
    assert [sample.image.sum() for batch in batches for sample in batch] == expected


def test_a_flipped_bit_is_named_and_never_returned(copy, infrared):
    shard = copy / "images/part-00000.parquet"
    data = bytearray(shard.read_bytes())
    data[data.index(infrared[3].picture.data) + 500] ^= 1
    shard.write_bytes(data)
    with pytest.raises(EyesetError, match=f"part-00000.parquet is damaged at row {infrared[3].id}"):
        eyeset.open(copy)[3]


@pytest.mark.parametrize("name", ["index.parquet", "masks/part-00000.parquet", "manifest.json"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_a_missing_or_damaged_file_is_named(copy, name, damage):
    damage(copy / name)
    with pytest.raises(EyesetError, match=name):
        eyeset.open(copy)


def test_a_newer_format_is_refused(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps({**manifest, "format_version": 99}))
    with pytest.raises(EyesetError, match="Upgrade eyeset"):
        eyeset.open(copy)


def test_take_reads_booleans_as_numpy_does(infrared):
    held_out = infrared.take(infrared.index.split == "test")
    assert held_out.column("id") == infrared.where("split = 'test'").column("id")
    with pytest.raises(IndexError):
        infrared.take([True, False])


def test_a_dataset_outlives_a_change_of_folder(infrared, tmp_path, monkeypatch):
    monkeypatch.chdir(infrared.path.parent)
    dataset = eyeset.open(infrared.path.name)
    monkeypatch.chdir(tmp_path)
    assert dataset[0].id == infrared[0].id and dataset.rejected.empty
