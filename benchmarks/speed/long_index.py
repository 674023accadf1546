"""A dataset with a very long index, of which only the first rows have pictures."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.speed.inputs import FEWEST, Eyes, Inputs
from eyeset import Dataset
from eyeset.datasets.census import census
from eyeset.datasets.index import FILE_NAME, Index
from eyeset.datasets.rows import PICTURES
from eyeset.datasets.schema import CIRCLE_COLUMNS, with_column
from eyeset.datasets.shards import ShardWriter, shard_name
from eyeset.steps.step import Outcome, Step

_SHARD_ROWS = 4096


def long_dataset(inputs: Inputs, eyes: Eyes, later: bool = False) -> Path:
    """A `later` version has a hundredth of the rows replaced, and a tenth of the masks."""

    class Long(Step):
        use, makes = "long", "dataset"

        def build(self, folder: Path) -> Outcome:
            few = inputs.open(replace(eyes, rows=FEWEST))
            shutil.copytree(few.path, folder, dirs_exist_ok=True)
            (folder / "manifest.json").unlink()
            table = _lengthened(few, eyes.rows)
            table = _changed(table) if later else table
            index = Index.write(folder / FILE_NAME, table.schema, [table])
            for column in PICTURES:
                _add_empty_shards(folder, column, eyes.rows - FEWEST)
            return Outcome("", few.manifest.details, census(index, 0)[0])

    return inputs.kept("later-index" if later else "index", eyes, Long().run)


def _lengthened(few: Dataset, rows: int) -> pa.Table:
    """Its rows, and then rows like them with ids and hashes of their own."""
    rng, made = np.random.default_rng(0), range(len(few), rows)
    more = few.table.take(rng.integers(len(few), size=len(made)))
    more = with_column(more, "id", [f"{n // 40:06d}_{n}" for n in made])
    more = with_column(more, "subject", [f"{n // 40:06d}" for n in made])
    for name in ("image_sha256", "mask_sha256"):
        more = with_column(more, name, [rng.bytes(32).hex() for _ in made])
    for name in ("dilation", *CIRCLE_COLUMNS):
        more = with_column(more, name, more[name].to_numpy() * rng.normal(1, 0.02, len(made)))
    return pa.concat_tables([few.table, more])


def _changed(index: pa.Table) -> pa.Table:
    rng, rows = np.random.default_rng(1), len(index)
    ids, masks = index["id"].to_pylist(), index["mask_sha256"].to_pylist()
    for row in rng.choice(rows, rows // 100, replace=False):
        ids[row] += "-new"
    for row in rng.choice(rows, rows // 10, replace=False):
        masks[row] = masks[row][::-1]
    changed = with_column(with_column(index, "id", ids), "mask_sha256", masks)
    return changed.take(rng.permutation(rows))


def _add_empty_shards(folder: Path, column: str, rows: int) -> None:
    written: dict[int, Path] = {}
    for number, start in enumerate(range(0, rows, _SHARD_ROWS), 1):
        path, length = folder / shard_name(column, number), min(_SHARD_ROWS, rows - start)
        if written.setdefault(length, path) != path:
            os.link(written[length], path)
            continue
        shard = ShardWriter(path, column)
        for _ in range(length):
            shard.add("", b"")
        shard.close()
