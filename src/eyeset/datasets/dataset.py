"""A dataset, opened for reading."""

import copy
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.datasets.manifest import Manifest
from eyeset.datasets.schema import to_sample
from eyeset.datasets.shards import ShardReader
from eyeset.errors import EyesetError
from eyeset.eye.sample import Sample

if TYPE_CHECKING:
    import pandas as pd

Content = Literal["eyes", "masks", "strips"]

_CONTENT_IN_WORDS = {"eyes": "pictures of eyes", "masks": "masks alone", "strips": "iris strips"}


class Shards(Protocol):
    """Encoded pictures by row number."""

    def read(self, row: int) -> bytes | None: ...

    def path_of(self, row: int) -> Path: ...


class Dataset:
    """An immutable sequence of Samples. It works as a torch map-style dataset."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.manifest = Manifest.read(self.path, "dataset")
        table = read_table(self.manifest.verified(self.path, "index.parquet"))
        self._hold(table, self._shards("image"), self._shards("mask"))

    def _hold(self, table: pa.Table, images: Shards, masks: Shards) -> None:
        self.table: pa.Table = table
        self._rows = np.arange(len(table))
        self._images, self._masks = images, masks

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, position: int) -> Sample:
        position = range(len(self))[position]
        row, stored = self.table.slice(position, 1).to_pylist()[0], int(self._rows[position])
        mask = self._masks.read(stored) if row["mask_sha256"] else None
        sample = to_sample(row, self._images.read(stored) or b"", mask)
        for shards, picture, digest in (
            (self._images, sample.picture, row["image_sha256"]),
            (self._masks, sample.labels, row["mask_sha256"]),
        ):
            if (picture and picture.digest) != digest:
                raise EyesetError(f"{shards.path_of(stored)} is damaged at row {sample.id}.")
        return sample

    def __iter__(self) -> Iterator[Sample]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"<Dataset {self.path}: {len(self):,} rows>"

    @cached_property
    def index(self) -> "pd.DataFrame":
        """One row a sample, in order, without pixels."""
        return self.table.to_pandas()

    @cached_property
    def rejected(self) -> "pd.DataFrame":
        """What was read and not kept: `source` and `reason`."""
        return read_table(self.manifest.verified(self.path, "rejected.parquet")).to_pandas()

    @property
    def content(self) -> Content:
        return self.manifest.details["content"]

    def column(self, name: str) -> list[Any]:
        return self.table[name].to_pylist()

    def where(self, condition: str) -> Self:
        """A view of the rows that meet an SQL condition, such as `dilation > 0.6`."""
        from eyeset.datasets.sql import rows_where

        return self.take(rows_where(self.table, condition))

    def take(self, positions: Sequence[int] | np.ndarray) -> Self:
        """A view of the rows at `positions`."""
        chosen = np.asarray(positions, np.int64)
        view = copy.copy(self)
        view.table, view._rows = self.table.take(chosen), self._rows[chosen]
        view.__dict__.pop("index", None)
        return view

    def in_splits(self, *splits: str | None) -> Self:
        return self.take(np.flatnonzero([split in splits for split in self.column("split")]))

    def holding(self, purpose: str, *contents: Content) -> Self:
        """This dataset, if it holds what `purpose` needs."""
        if self.content not in contents:
            raise EyesetError(
                f"{purpose} needs {_CONTENT_IN_WORDS[contents[0]]}, "
                f"but {self.path} holds {_CONTENT_IN_WORDS[self.content]}."
            )
        return self

    def labelled(self, purpose: str, *splits: str | None) -> Self:
        """The rows that have masks, in `splits` if any are given. There must be some."""
        masked = self.take(np.flatnonzero([bool(mask) for mask in self.column("mask_sha256")]))
        if not masked:
            raise EyesetError(
                f"{purpose} needs masks, and {self.path} has none. Ingest it with --masks DIR."
            )
        chosen = masked.in_splits(*splits) if splits else masked
        if not chosen:
            raise EyesetError(
                f"{purpose} needs masks in the {splits[0]} split, and {self.path} has none there."
            )
        return chosen

    def _shards(self, column: str) -> ShardReader:
        names = [name for name in self.manifest.files if name.startswith(f"{column}s/")]
        return ShardReader([self.path.absolute() / name for name in names], column)


def read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read().combine_chunks()
