"""Encoded pictures in Parquet shards, in the form that Hugging Face's `datasets` decodes."""

import json
import threading
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.errors import EyesetError
from eyeset.eye.picture import Picture

GROUP_BYTES, GROUP_ROWS = 1 << 20, 8  # small groups keep a random read and a partial pull cheap
SHARD_BYTES = 64 << 20


class ShardWriter:
    """Writes `<column>s/part-00000.parquet` and on."""

    def __init__(self, dataset: Path, column: str) -> None:
        features = {"id": {"dtype": "string", "_type": "Value"}, column: {"_type": "Image"}}
        self._schema = pa.schema(
            [("id", pa.string()), (column, pa.struct({"bytes": pa.binary(), "path": pa.string()}))],
            metadata={"huggingface": json.dumps({"info": {"features": features}})},
        )
        self._column = column
        self._folder = dataset / f"{column}s"
        self._folder.mkdir()
        self._shard: pq.ParquetWriter | None = None
        self._group: list[dict[str, Any]] = []
        self._shards = self._shard_bytes = self._group_bytes = 0

    def add(self, sample_id: str, picture: Picture | None) -> None:
        cell = picture and {"bytes": picture.data, "path": sample_id + picture.suffix}
        self._group.append({"id": sample_id, self._column: cell})
        self._group_bytes += len(picture.data) if picture else 0
        if len(self._group) >= GROUP_ROWS or self._group_bytes >= GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        if self._group or not self._shards:
            self._flush()
        if self._shard:
            self._shard.close()

    def _flush(self) -> None:
        if self._shard is None:
            self._shard = pq.ParquetWriter(
                self._folder / f"part-{self._shards:05d}.parquet",
                self._schema,
                compression="none",
                use_dictionary=False,
                write_statistics=["id"],
            )
            self._shards += 1
        self._shard.write_table(pa.Table.from_pylist(self._group, self._schema))
        self._shard_bytes += self._group_bytes
        self._group, self._group_bytes = [], 0
        if self._shard_bytes >= SHARD_BYTES:
            self._shard.close()
            self._shard, self._shard_bytes = None, 0


class ShardReader:
    """Reads pictures by row number, from any thread or forked process."""

    def __init__(self, paths: list[Path], column: str) -> None:
        self._paths, self._column = paths, column
        self._groups: list[tuple[Path, pq.FileMetaData, int]] = []
        for path in paths:
            try:
                footer = pq.read_metadata(path)
            except (OSError, pa.ArrowException):
                raise _damaged(path) from None
            self._groups += [(path, footer, group) for group in range(footer.num_row_groups)]
        sizes = (footer.row_group(group).num_rows for _, footer, group in self._groups)
        self._starts = [0, *accumulate(sizes)]
        self._recent = threading.local()

    def __reduce__(self) -> tuple[type, tuple[list[Path], str]]:
        return ShardReader, (self._paths, self._column)

    def path_of(self, row: int) -> Path:
        return self._groups[self._group_of(row)][0]

    def read(self, row: int) -> bytes | None:
        number = self._group_of(row)
        path, footer, group = self._groups[number]
        try:
            if getattr(self._recent, "number", None) != number:
                with pq.ParquetFile(
                    path, metadata=footer, memory_map=True, pre_buffer=False
                ) as file:
                    table = file.read_row_group(group, [f"{self._column}.bytes"], use_threads=False)
                self._recent.cells, self._recent.number = table.flatten().column(0), number
            return self._recent.cells[row - self._starts[number]].as_py()
        except (OSError, IndexError, pa.ArrowException):
            raise _damaged(path) from None

    def _group_of(self, row: int) -> int:
        return min(bisect_right(self._starts, row), len(self._groups)) - 1


def _damaged(path: Path) -> EyesetError:
    return EyesetError(f"{path} is missing or damaged. Restore it with `dvc checkout`, or rebuild.")
