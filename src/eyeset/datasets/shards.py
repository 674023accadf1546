"""Encoded pictures in Parquet shards, in the form that Hugging Face's `datasets` decodes."""

import json
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.datasets.manifest import RESTORE
from eyeset.errors import EyesetError
from eyeset.eye.picture import suffix_of

GROUP_BYTES, GROUP_ROWS = 1 << 20, 8  # small groups keep a partial pull cheap
SHARD_BYTES, SHARD_ROWS = 64 << 20, 8192

_SIZES = b"eyeset.sizes"  # in a shard's footer: the bytes of each picture, 0 where there is none
_LENGTH = 4  # bytes that come before a value in Parquet's plain encoding
_PICTURES = 1  # the Parquet column that holds them


def is_full(rows: int, size: int) -> bool:
    """Where a shard ends. It depends on the pictures alone, never on who writes them."""
    return rows >= SHARD_ROWS or size >= SHARD_BYTES


def shard_name(column: str, number: int) -> str:
    return f"{column}s/part-{number:05d}.parquet"


def shards_among(names: Iterable[str], column: str) -> list[str]:
    """A column's shards in the order of their numbers, which may outgrow five digits."""
    return sorted((n for n in names if n.startswith(f"{column}s/")), key=lambda n: (len(n), n))


class ShardWriter:
    """Writes one shard."""

    def __init__(self, path: Path, column: str) -> None:
        features = {"id": {"dtype": "string", "_type": "Value"}, column: {"_type": "Image"}}
        self._schema = pa.schema(
            [("id", pa.string()), (column, pa.struct({"bytes": pa.binary(), "path": pa.string()}))],
            metadata={"huggingface": json.dumps({"info": {"features": features}})},
        )
        self._file = pq.ParquetWriter(
            path,
            self._schema,
            compression="none",
            use_dictionary=False,
            write_statistics=["id"],
            data_page_size=1 << 30,  # one page a group, which `_spans` counts on
        )
        self._column = column
        self._sizes: list[int] = []
        self._group: list[dict[str, Any]] = []
        self._bytes = self._group_bytes = 0

    @property
    def full(self) -> bool:
        return is_full(len(self._sizes), self._bytes)

    def add(self, sample_id: str, picture: bytes) -> None:
        cell = {"bytes": picture, "path": sample_id + suffix_of(picture)} if picture else None
        self._group.append({"id": sample_id, self._column: cell})
        self._sizes.append(len(picture))
        self._bytes += len(picture)
        self._group_bytes += len(picture)
        if len(self._group) >= GROUP_ROWS or self._group_bytes >= GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        if self._group:
            self._flush()
        self._file.add_key_value_metadata({_SIZES: json.dumps(self._sizes, separators=(",", ":"))})
        self._file.close()

    def _flush(self) -> None:
        self._file.write_table(pa.Table.from_pylist(self._group, self._schema))
        self._group, self._group_bytes = [], 0


class ShardReader:
    """Reads pictures by row number, from any thread or forked process."""

    def __init__(self, folder: Path, names: Iterable[str], column: str) -> None:
        self._paths = [folder / name for name in shards_among(names, column)]
        self._starts = [0, *accumulate(_footer(path).num_rows for path in self._paths)]
        self._spans: dict[int, np.ndarray] = {}

    def path_of(self, row: int) -> Path:
        return self._paths[self._shard_of(row)]

    def read(self, row: int) -> bytes | None:
        shard = self._shard_of(row)
        try:
            if shard not in self._spans:
                self._spans[shard] = _spans(_footer(self._paths[shard]))
            start, size = self._spans[shard][row - self._starts[shard]].tolist()
            if not size:
                return None
            with self._paths[shard].open("rb", buffering=0) as file:
                file.seek(start)
                return file.read(size)
        except (OSError, ValueError, LookupError, TypeError, pa.ArrowException):
            raise _damaged(self._paths[shard]) from None

    def _shard_of(self, row: int) -> int:
        return min(bisect_right(self._starts, row), len(self._paths)) - 1


def _spans(footer: pq.FileMetaData) -> np.ndarray:
    """Each picture's offset and size, so that reading one does not mean reading its group.

    Uncompressed plain values end their column chunk, each after its length.
    """
    sizes = np.array(json.loads(footer.metadata[_SIZES]), np.int64)
    groups = [footer.row_group(number) for number in range(footer.num_row_groups)]
    chunks = [group.column(_PICTURES) for group in groups]
    rows = [group.num_rows for group in groups]
    reach = np.cumsum(sizes + _LENGTH * (sizes > 0))
    ends = np.array([chunk.data_page_offset + chunk.total_compressed_size for chunk in chunks])
    starts = np.repeat(ends - reach[np.cumsum(rows) - 1], rows) + reach - sizes
    return np.column_stack([starts, sizes])


def _footer(path: Path) -> pq.FileMetaData:
    try:
        return pq.read_metadata(path)
    except (OSError, ValueError, pa.ArrowException):
        raise _damaged(path) from None


def _damaged(path: Path) -> EyesetError:
    return EyesetError(f"{path} is missing or damaged. {RESTORE}")
