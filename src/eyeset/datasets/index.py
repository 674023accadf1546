"""index.parquet, written and read a block at a time, so that it need never be whole in memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

FILE_NAME = "index.parquet"
BLOCK_ROWS = 16_384  # in every row group but the last


class Index:
    """An index file. Like a table, it has a length, `column_names`, `select` and `[name]`."""

    def __init__(self, path: Path) -> None:
        # It stays open, so that a folder which is replaced meanwhile is not read in part.
        self._path, self._file = path, pa.OSFile(str(path))
        self._footer = pq.read_metadata(self._file)
        self._whole: pa.Table | None = None
        self._recent: dict[int, list[pa.ChunkedArray]] = {}
        self.schema: pa.Schema = self._footer.schema.to_arrow_schema()
        self.column_names: list[str] = self.schema.names

    @classmethod
    def write(cls, path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> Self:
        """The bytes do not depend on how the rows are parted."""
        with pq.ParquetWriter(path, schema, compression="zstd") as file:
            for block in _in_blocks(schema, parts):
                file.write_table(block.combine_chunks())
        return cls(path)

    def __len__(self) -> int:
        return self._footer.num_rows

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        return self.select([name])[0]

    def select(self, names: Sequence[str]) -> pa.Table:
        return pa.concat_tables([*self.blocks(names)] or [self.schema.empty_table().select(names)])

    def blocks(self, names: Sequence[str] | None = None) -> Iterator[pa.Table]:
        for number in range(-(-len(self) // BLOCK_ROWS)):
            yield self._read(number, self.column_names if names is None else names)

    def whole(self) -> pa.Table:
        """Every column. It is kept, and rows in any order are quick from then on."""
        if self._whole is None:
            self._whole = self.select(self.column_names)
        return self._whole

    def row(self, number: int) -> dict[str, Any]:
        """Quick for rows that are taken in order."""
        block, at = divmod(number, BLOCK_ROWS)
        if (columns := self._recent.get(block)) is None:
            columns = self._read(block, self.column_names).columns
            kept = [*self._recent.items()][-1 if self._whole is None else 0 :]
            self._recent = dict([*kept, (block, columns)])
        return {n: c[at].as_py() for n, c in zip(self.column_names, columns, strict=True)}

    def replaced_by(self, table: pa.Table) -> Self:
        return self._rewritten(table.schema, [table])

    def with_columns(self, **columns: pa.Array) -> Self:
        """The index written again, with some columns replaced or added."""
        kinds = {field.name: field.type for field in self.schema}
        schema = pa.schema(kinds | {name: values.type for name, values in columns.items()})

        def changed(number: int, block: pa.Table) -> pa.Table:
            new = {name: v.slice(number * BLOCK_ROWS, len(block)) for name, v in columns.items()}
            return pa.table([new[n] if n in new else block[n] for n in schema.names], schema=schema)

        return self._rewritten(schema, starmap(changed, enumerate(self.blocks())))

    def close(self) -> None:
        """What is whole in memory can still be read."""
        self._file.close()

    def _rewritten(self, schema: pa.Schema, parts: Iterable[pa.Table]) -> Self:
        draft = self._path.with_suffix(".draft")
        self.write(draft, schema, parts).close()
        self.close()
        return type(self)(draft.replace(self._path))

    def _read(self, number: int, names: Sequence[str]) -> pa.Table:
        if self._whole is not None:
            return self._whole.select(names).slice(number * BLOCK_ROWS, BLOCK_ROWS)
        file = pq.ParquetFile(self._file, metadata=self._footer, pre_buffer=False)
        return file.read_row_group(number, names, use_threads=False).select(names)


def _in_blocks(schema: pa.Schema, parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting = schema.empty_table()
    for part in parts:
        waiting = pa.concat_tables([waiting, part], promote_options="permissive")
        while len(waiting) >= BLOCK_ROWS:
            yield waiting.slice(0, BLOCK_ROWS)
            waiting = waiting.slice(BLOCK_ROWS)
    if len(waiting):
        yield waiting
