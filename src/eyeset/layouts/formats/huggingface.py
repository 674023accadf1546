"""Parquet files and a dataset card, for `datasets.load_dataset`."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.shards import GROUP_BYTES, GROUP_ROWS
from eyeset.datasets.summary import summarise
from eyeset.eye.sample import Sample
from eyeset.layouts.format import Format, each_row, save

_SPLIT_NAMES = {"train": "train", "val": "validation", "test": "test", None: "train"}
_PICTURE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_PICTURES = pa.schema({"image": _PICTURE, "mask": _PICTURE})
_FEATURES = {"info": {"features": {name: {"_type": "Image"} for name in _PICTURES.names}}}
_FILE_BYTES = 256 << 20


class HuggingFace(Format):
    name = "huggingface"

    def write(self, dataset: Dataset, folder: Path) -> list[str]:
        index = dataset.table.drop_columns("source")
        names = [f"given_{n}" if n in _PICTURES.names else n for n in index.column_names]
        index = index.rename_columns(names)
        parts = {name: _Split(folder / "data", name, index) for name in _SPLIT_NAMES.values()}
        (folder / "data").mkdir()
        files, splits = [], dataset.column("split")
        for position, cells in enumerate(each_row(dataset, _cells, portable=False)):
            parts[_SPLIT_NAMES[splits[position]]].add(position, cells)
            files.append(f"images/{cells['image']['path']}")
        written = [name for name, part in parts.items() if part.close()]
        save(folder, "README.md", _card(dataset, written).encode())
        return files


class _Split:
    """Writes `<name>-00000.parquet` and on, in small row groups."""

    def __init__(self, folder: Path, name: str, index: pa.Table) -> None:
        self._folder, self._name, self._index = folder, name, index
        metadata = {"huggingface": json.dumps(_FEATURES)}
        self._schema = pa.schema([*_PICTURES, *index.schema], metadata)
        self._writer: pq.ParquetWriter | None = None
        self._group: dict[int, dict[str, Any]] = {}
        self._files = self._file_bytes = self._group_bytes = 0

    def add(self, position: int, cells: dict[str, Any]) -> None:
        self._group[position] = cells
        self._group_bytes += len(cells["image"]["bytes"])
        if len(self._group) >= GROUP_ROWS or self._group_bytes >= GROUP_BYTES:
            self._flush()

    def close(self) -> bool:
        """True if the split has any rows."""
        if self._group:
            self._flush()
        if self._writer:
            self._writer.close()
        return self._files > 0

    def _flush(self) -> None:
        if self._writer is None or self._file_bytes >= _FILE_BYTES:
            if self._writer:
                self._writer.close()
            path = self._folder / f"{self._name}-{self._files:05d}.parquet"
            self._writer = pq.ParquetWriter(path, self._schema, write_statistics=["id"])
            self._files, self._file_bytes = self._files + 1, 0
        pictures = pa.Table.from_pylist([*self._group.values()], _PICTURES)
        columns = [*pictures.columns, *self._index.take([*self._group]).columns]
        self._writer.write_table(pa.Table.from_arrays(columns, schema=self._schema))
        self._file_bytes += self._group_bytes
        self._group, self._group_bytes = {}, 0


def _cells(sample: Sample, stem: str) -> dict[str, Any]:
    pictures = {"image": sample.picture, "mask": sample.labels}
    return {
        column: picture and {"bytes": picture.data, "path": stem + picture.suffix}
        for column, picture in pictures.items()
    }


def _card(dataset: Dataset, splits: list[str]) -> str:
    files = "".join(f"  - split: {name}\n    path: data/{name}-*.parquet\n" for name in splits)
    return (
        f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n\n"
        f"# Eye images\n\n{summarise(dataset.manifest.counts)}\n\n"
        "In `mask`, 1 is sclera, 2 iris and 3 pupil. 0 is none of the row's `regions`.\n\n"
        f"Licence: {', '.join(dataset.manifest.licence)}.\n"
    )
