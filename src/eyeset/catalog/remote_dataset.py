"""A release opened in place: only the row groups that are read are fetched."""

import hashlib
import io
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.catalog.downloads import Downloads
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import Index
from eyeset.datasets.rows import PICTURES, StoredRows

_TAIL = 8  # a Parquet file ends with its footer's length and four magic bytes


class RemoteDataset(Dataset):
    def __init__(self, downloads: Downloads) -> None:
        self.path = Path(str(downloads.release.reference))
        self.manifest = downloads.manifest()
        index = Index(downloads.file("index.parquet"))
        shards = [_RemoteShards(downloads, index.whole(), column) for column in PICTURES]
        index.close()
        self._stored = StoredRows(index, *shards)


class _RemoteShards:
    """Every picture in a row group is checked against the index as the group arrives."""

    def __init__(self, downloads: Downloads, index: pa.Table, column: str) -> None:
        self._downloads, self._column, self._digests = downloads, column, index[f"{column}_sha256"]
        self._names = downloads.release.shards(column)
        self._starts = [0, *accumulate(downloads.release.files[n].rows or 0 for n in self._names)]
        self._footer = lru_cache(256)(self._read_footer)
        self._group = lru_cache(8)(self._read_group)

    def path_of(self, row: int) -> Path:
        return Path(self._names[bisect_right(self._starts, row) - 1])

    def read(self, row: int) -> bytes | None:
        shard = bisect_right(self._starts, row) - 1
        # The first failure may be the cache's. It is emptied of that file, and asked again.
        for last_try in (False, True):
            try:
                _, starts = self._footer(shard)
                group = bisect_right(starts, row) - 1
                return self._group(shard, group)[row - starts[group]]
            except (OSError, ValueError, IndexError, pa.ArrowException):
                self._footer.cache_clear()
                self._downloads.forget(self._names[shard])
                if last_try:
                    break
        raise self._downloads.damaged(self._names[shard])

    def _read_footer(self, shard: int) -> tuple[pq.FileMetaData, list[int]]:
        file = _RemoteFile(self._downloads, self._names[shard])
        file.seek(-_TAIL, io.SEEK_END)
        tail = file.read(_TAIL)
        length = int.from_bytes(tail[:4], "little")
        file.seek(-_TAIL - length, io.SEEK_END)
        footer = pq.read_metadata(io.BytesIO(b"PAR1" + file.read(length) + tail))
        sizes = (footer.row_group(group).num_rows for group in range(footer.num_row_groups))
        return footer, list(accumulate(sizes, initial=self._starts[shard]))

    def _read_group(self, shard: int, group: int) -> list[bytes | None]:
        footer, starts = self._footer(shard)
        source = _RemoteFile(self._downloads, self._names[shard])
        with pq.ParquetFile(source, metadata=footer, pre_buffer=False) as file:
            table = file.read_row_group(group, [f"{self._column}.bytes"], use_threads=False)
        pictures = table.flatten().column(0).to_pylist()
        found = [picture and hashlib.sha256(picture).hexdigest() for picture in pictures]
        if found != self._digests[starts[group] : starts[group + 1]].to_pylist():
            raise ValueError("a picture is not the one that the index names")
        return pictures


class _RemoteFile(io.RawIOBase):
    """Fetches exactly what is read. DVC's and fsspec's own files read far ahead."""

    def __init__(self, downloads: Downloads, name: str) -> None:
        self._downloads, self._name, self._at = downloads, name, 0
        self._size = downloads.release.files[name].size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        if self._at < 0:
            raise ValueError("the footer points outside the file")
        return self._at

    def read(self, size: int = -1) -> bytes:
        start, self._at = self._at, self._size if size < 0 else min(self._at + size, self._size)
        return self._downloads.part(self._name, start, self._at)
