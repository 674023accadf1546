"""Writing a dataset's files from a stream of rows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.datasets.index import FILE_NAME, Index
from eyeset.datasets.rows import PICTURES, Row
from eyeset.datasets.schema import INDEX, to_table
from eyeset.datasets.shards import ShardWriter, shard_name

_BATCH = 1024  # rows held as Python objects at a time


class Rejection(NamedTuple):
    """Something that was read and not kept."""

    source: str
    reason: str
    fault: bool = True  # False for what was never meant as a sample, such as a README


class IndexWriter:
    """Rows wait on disk: the last of them may still add a column, or widen one's type."""

    def __init__(self, folder: Path, waiting: IO[bytes]) -> None:
        self._folder, self._waiting, self._batches = folder, waiting, 0
        self._rows: list[dict[str, Any]] = []
        self._schema = INDEX

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["IndexWriter"]:
        with TemporaryFile(dir=folder) as waiting:
            yield cls(folder, waiting)

    def add(self, cells: dict[str, Any]) -> None:
        self._rows.append(cells)
        if len(self._rows) == _BATCH:
            self._set_aside()

    def finish(self) -> Index:
        self._set_aside()
        self._waiting.seek(0)
        others = sorted({*self._schema.names} - {*INDEX.names})
        schema = pa.schema([*INDEX, *map(self._schema.field, others)])
        batches = (pa.ipc.open_stream(self._waiting).read_all() for _ in range(self._batches))
        return Index.write(self._folder / FILE_NAME, schema, batches)

    def _set_aside(self) -> None:
        table = to_table(self._rows)
        self._schema = pa.unify_schemas([self._schema, table.schema], promote_options="permissive")
        with pa.ipc.new_stream(self._waiting, table.schema) as stream:
            stream.write_table(table)
        self._rows, self._batches = [], self._batches + 1


class _Shards:
    """One column's pictures, shard after shard."""

    def __init__(self, folder: Path, column: str) -> None:
        self._folder, self._column, self._count = folder, column, 0
        (folder / f"{column}s").mkdir()
        self._shard = self._next()

    def add(self, sample_id: str, picture: bytes) -> None:
        if self._shard.full:
            self._shard.close()
            self._shard = self._next()
        self._shard.add(sample_id, picture)

    def close(self) -> None:
        self._shard.close()

    def _next(self) -> ShardWriter:
        self._count += 1
        return ShardWriter(self._folder / shard_name(self._column, self._count - 1), self._column)


def write_rows(folder: Path, rows: Iterable[Row]) -> Index:
    """Write the shards and the index."""
    images, masks = (_Shards(folder, column) for column in PICTURES)
    with IndexWriter.open(folder) as index:
        for cells, image, mask in rows:
            images.add(cells["id"], image)
            masks.add(cells["id"], mask)
            index.add(cells)
        images.close()
        masks.close()
        return index.finish()


def write_rejections(folder: Path, rejections: list[Rejection]) -> None:
    rejected = {
        "source": pa.array([rejection.source for rejection in rejections], pa.string()),
        "reason": pa.array([rejection.reason for rejection in rejections], pa.string()),
    }
    pq.write_table(pa.table(rejected), folder / "rejected.parquet", compression="zstd")
