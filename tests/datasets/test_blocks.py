"""Indexes and shards that span many blocks, groups and files."""

import pickle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyeset import Dataset, EyesetError, Sample
from eyeset.datasets import index, shards, writer
from eyeset.datasets.shards import ShardReader, ShardWriter, shards_among
from eyeset.eye.picture import Picture
from tests.building import dataset_of


@given(st.lists(st.sampled_from([0, 0, 1, 300, 70_000, 600_000, 2_500_000]), max_size=24))
def test_a_picture_is_read_alone_as_parquet_reads_it(tmp_path_factory, sizes):
    path = tmp_path_factory.getbasetemp() / "masks/part-00000.parquet"
    path.parent.mkdir(exist_ok=True)
    pictures = [np.random.default_rng(row).bytes(size) for row, size in enumerate(sizes)]
    shard = ShardWriter(path, "mask")
    for row, picture in enumerate(pictures):
        shard.add(str(row), picture)
    shard.close()
    reader = ShardReader(path.parents[1], ["masks/part-00000.parquet"], "mask")
    by_parquet = [cell and cell["bytes"] for cell in pq.read_table(path)["mask"].to_pylist()]
    assert [*map(reader.read, range(len(sizes)))] == by_parquet == [p or None for p in pictures]


def test_shard_numbers_may_outgrow_five_digits():
    names = [shards.shard_name("image", number) for number in (9, 10_000, 99_999, 100_000)]
    assert shards_among(sorted([*names, "index.parquet"]), "image") == names


def numbered(number, name=None):
    extra = {"late": number + 0.5} if number > 60 else {"late": number} if number > 30 else {}
    picture = Picture(np.full((4, 4), number, np.uint8))
    return Sample(name or str(number), picture, subject=str(number // 7), extra=extra)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(index, "BLOCK_ROWS", 16)
    monkeypatch.setattr(writer, "_BATCH", 6)


@pytest.mark.parametrize("streamed", [False, True])
def test_rows_and_counts_span_blocks(small_blocks, tmp_path, streamed):
    dataset = Dataset(dataset_of(map(numbered, range(70)), tmp_path / "ds").path, streamed)
    assert dataset.manifest.counts["subjects"] == 10
    order = np.random.default_rng(0).permutation(70).tolist()
    assert [(dataset[n].id, dataset[n].image[0, 0]) for n in order] == [(str(n), n) for n in order]
    view = pickle.loads(pickle.dumps(dataset.take([69, 3, 40])))
    assert view.column("late") == [sample.extra["late"] for sample in view] == [69.5, None, 40]
    assert dataset.table["late"].type == pa.float64()


def test_a_repeated_id_is_found_across_blocks(small_blocks, tmp_path):
    with pytest.raises(EyesetError, match=r"share an id: 3\.$"):
        dataset_of([*map(numbered, range(40)), numbered(41, "3")], tmp_path / "ds")


def test_columns_are_replaced_block_by_block(small_blocks, tmp_path):
    stored = index.Index(
        dataset_of(map(numbered, range(40)), tmp_path / "ds").path / "index.parquet"
    )
    changed = stored.with_columns(late=pa.array(map(str, range(40))), new=pa.array(range(40)))
    assert changed["late"].to_pylist() == changed["id"].to_pylist()
    assert (changed.column_names[-1], changed.row(37)["new"]) == ("new", 37)


def test_a_pickled_dataset_refuses_a_folder_that_was_rebuilt(tmp_path):
    pickled = pickle.dumps(dataset_of([numbered(1)], tmp_path / "ds"))
    dataset_of([numbered(2)], tmp_path / "ds")
    with pytest.raises(EyesetError, match="has changed since it was opened"):
        pickle.loads(pickled)
