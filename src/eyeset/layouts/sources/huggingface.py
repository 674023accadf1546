"""Parquet files with `image` and `mask` columns, as `export --format huggingface` writes them."""

import io
from functools import lru_cache
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.errors import EyesetError
from eyeset.files.file import File, essential
from eyeset.files.limits import UnusableError
from eyeset.layouts.layout import Layout
from eyeset.layouts.plan import Plan

Cell = tuple[File, int, int, str]  # a Parquet file, a row group, a row in it, and a column


class HuggingFace(Layout):
    """Offers each cell as a file under `images/` or `masks/`, and so becomes a plain folder."""

    name = "huggingface"
    extends_folder = True

    def set_aside(self, plan: Plan) -> None:
        if plan.exported is None:
            raise EyesetError("The huggingface layout reads eyeset's own exports only.")
        plan.unclaimed.pop("README.md", None)  # its card
        cells = _Cells()
        for file in plan.having(".parquet"):
            with essential(plan.claim(file)):
                for group, paths in enumerate(_read(file, None, ["image.path", "mask.path"])):
                    for row, pictures in enumerate(paths.to_pylist()):
                        for column, picture in pictures.items():
                            if picture:
                                name = f"{column}s/{picture['path']}"
                                plan.unclaimed[name] = File(name, cells, (file, group, row, column))


class _Cells:
    def size(self, key: Cell) -> int:
        return len(self._bytes(*key))

    def open(self, key: Cell) -> IO[bytes]:
        return io.BytesIO(self._bytes(*key))

    def _bytes(self, file: File, group: int, row: int, column: str) -> Any:
        return _group(file, group)[column][row]["bytes"].as_buffer()


@lru_cache(16)
def _group(file: File, group: int) -> pa.Table:
    return _read(file, group, ["image", "mask"])[0]


def _read(file: File, group: int | None, columns: list[str]) -> list[pa.Table]:
    """One row group, or all of them."""
    try:
        with file.store.open(file.key) as stream:
            parquet = pq.ParquetFile(stream, pre_buffer=False)
            groups = range(parquet.num_row_groups) if group is None else [group]
            return [parquet.read_row_group(n, columns, use_threads=False) for n in groups]
    except (OSError, pa.ArrowException):
        raise UnusableError("is a damaged Parquet file") from None
