"""Writing a dataset's files from a stream of samples."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.datasets import contact_sheet
from eyeset.datasets.people import People
from eyeset.datasets.schema import INDEX, regions_in, to_row, to_table
from eyeset.datasets.shards import ShardWriter
from eyeset.errors import EyesetError, some
from eyeset.eye.sample import Sample

_BATCH = 1024  # rows held as Python objects at a time


class Rejection(NamedTuple):
    """Something that was read and not kept."""

    source: str
    reason: str
    fault: bool = True  # False for what was never meant as a sample, such as a README


def write_pictures(
    folder: Path, items: Iterable[Sample | Rejection]
) -> tuple[pa.Table, list[Rejection]]:
    """Write the shards and the contact sheet. Returns the index and the rejections."""
    images, masks = ShardWriter(folder, "image"), ShardWriter(folder, "mask")
    sheet = contact_sheet.ContactSheet()
    batches: list[pa.Table] = []
    rows: list[dict[str, Any]] = []
    rejections = []
    for item in items:
        if isinstance(item, Rejection):
            rejections.append(item)
            continue
        images.add(item.id, item.picture)
        masks.add(item.id, item.labels)
        sheet.offer(item)
        rows.append(to_row(item))
        if len(rows) == _BATCH:
            batches.append(to_table(rows))
            rows = []
    images.close()
    masks.close()
    (folder / contact_sheet.FILE_NAME).write_bytes(sheet.png())
    index = pa.concat_tables([*batches, to_table(rows)], promote_options="permissive")
    return index.select([*INDEX.names, *sorted({*index.column_names} - {*INDEX.names})]), rejections


def write_index(folder: Path, index: pa.Table, rejections: list[Rejection]) -> dict[str, Any]:
    """Write the two tables. Returns the manifest's counts."""
    if repeated := [name for name, count in Counter(index["id"].to_pylist()).items() if count > 1]:
        raise EyesetError(f"Two rows would share an id: {some(repeated)}.")
    pq.write_table(index.combine_chunks(), folder / "index.parquet", compression="zstd")
    rejected = {
        "source": pa.array([rejection.source for rejection in rejections], pa.string()),
        "reason": pa.array([rejection.reason for rejection in rejections], pa.string()),
    }
    pq.write_table(pa.table(rejected), folder / "rejected.parquet", compression="zstd")
    people = People.of(index)
    return {
        "rows": len(index),
        "masks": len(index) - index["mask_sha256"].null_count,
        "rejected": len(rejections),
        "subjects": sum(len(ids) for ids in people.subjects.values()),
        "subject_disjoint": not people.frames,
        "regions": list(regions_in(index)),
        **{
            f"{name}s": _tally(index[name])
            for name in ("split", "origin", "sensor", "label_source")
        },
    }


def _tally(column: pa.ChunkedArray) -> dict[str, int]:
    return dict(sorted(Counter(column.drop_null().to_pylist()).items()))
