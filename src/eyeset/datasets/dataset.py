"""A dataset, opened for reading."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from eyeset.datasets.index import FILE_NAME, Index
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.rows import PICTURES, StoredRows
from eyeset.datasets.shards import ShardReader
from eyeset.errors import EyesetError
from eyeset.eye.sample import Sample

if TYPE_CHECKING:
    import pandas as pd

Content = Literal["eyes", "masks", "strips"]

_CONTENT_IN_WORDS = {"eyes": "pictures of eyes", "masks": "masks alone", "strips": "iris strips"}


class Dataset:
    """An immutable sequence of Samples. It works as a torch map-style dataset.

    A `streamed` one holds little of its index in memory. Read it in order, or through `take`.
    """

    _rows: np.ndarray | None = None  # of a view

    def __init__(self, path: str | os.PathLike[str], streamed: bool = False) -> None:
        self.path, self._streamed = Path(path), streamed
        self._folder = self.path.absolute()
        self.manifest = Manifest.read(self.path, "dataset")
        index = Index(self.manifest.verified(self.path, FILE_NAME))
        if not streamed:
            index.whole()
            index.close()
        shards = (ShardReader(self._folder, self.manifest.files, column) for column in PICTURES)
        self._stored = StoredRows(index, *shards)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self._folder, self._streamed, self.manifest.digest, self._rows)

    def __len__(self) -> int:
        return len(self._stored.cells if self._rows is None else self._rows)

    def __getitem__(self, position: int) -> Sample:
        position = range(len(self))[position]
        return self._stored.sample(position if self._rows is None else int(self._rows[position]))

    def __iter__(self) -> Iterator[Sample]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"<Dataset {self.path}: {len(self):,} rows>"

    @cached_property
    def table(self) -> pa.Table:
        """The index, in Arrow."""
        return self._chosen(self._stored.cells.whole())

    @cached_property
    def index(self) -> "pd.DataFrame":
        """One row a sample, in order, without pixels."""
        return self.table.to_pandas()

    @cached_property
    def rejected(self) -> "pd.DataFrame":
        """What was read and not kept: `source` and `reason`."""
        return read_table(self.manifest.verified(self._folder, "rejected.parquet")).to_pandas()

    @property
    def content(self) -> Content:
        return self.manifest.details["content"]

    @property
    def declared(self) -> list[str]:
        """The columns that hold a value here, or that an ancestor had."""
        return self.manifest.details["columns"]

    @property
    def schema(self) -> pa.Schema:
        return self._stored.cells.schema

    def column(self, name: str) -> list[Any]:
        return self.select(name)[0].to_pylist()

    def select(self, *names: str) -> pa.Table:
        """Some columns of the index, without the memory that the others take."""
        return self._chosen(self._stored.cells.select(names))

    def where(self, condition: str) -> Self:
        """A view of the rows that meet an SQL condition, such as `dilation > 0.6`."""
        from eyeset.datasets.sql import rows_where

        return self.take(rows_where(self.table, condition))

    def take(self, positions: Sequence[int] | np.ndarray) -> Self:
        """A view of the rows at `positions`, or of those where a boolean for each row is true."""
        chosen = np.asarray(positions)
        chosen = chosen if chosen.dtype == bool else chosen.astype(np.int64, copy=False)
        view = object.__new__(type(self))
        vars(view).update({k: v for k, v in vars(self).items() if k not in ("table", "index")})
        view._rows = (np.arange(len(self)) if self._rows is None else self._rows)[chosen]
        if (view._rows[1:] < view._rows[:-1]).any():
            self._stored.cells.whole()  # streaming would read a block for every row
        return view

    def in_splits(self, *splits: str | None) -> Self:
        return self._having(pc.is_in(self.select("split")[0], pa.array(splits, pa.string())))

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
        masked = self._having(self.select("mask_sha256")[0].is_valid())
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

    def _having(self, wanted: pa.ChunkedArray) -> Self:
        return self if pc.all(wanted).as_py() else self.take(np.flatnonzero(wanted))

    def _chosen(self, stored: pa.Table) -> pa.Table:
        return stored if self._rows is None else stored.take(self._rows)


def _reopened(folder: Path, streamed: bool, digest: str, rows: np.ndarray | None) -> Dataset:
    """Only a path travels to another process."""
    if not folder.exists():
        raise EyesetError(f"A worker cannot see {folder}. It must lie there on every machine.")
    dataset = Dataset(folder, streamed)
    if dataset.manifest.digest != digest:
        raise EyesetError(f"{folder} has changed since it was opened, or differs on a worker.")
    return dataset if rows is None else dataset.take(rows)


def read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read().combine_chunks()
