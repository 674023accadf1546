"""Keeping withdrawn people out of whatever dataset a step has just written."""

from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from eyeset.datasets.consent import REASON, Marks, mark
from eyeset.datasets.people import columns
from eyeset.datasets.schema import to_sample
from eyeset.datasets.shards import ShardReader
from eyeset.datasets.writer import Rejection, write_pictures
from eyeset.eye.sample import Sample

# Who is withdrawn, and the name of the dataset being built. A pipeline stage sets it.
WITHDRAWN: ContextVar[tuple[Marks, str] | None] = ContextVar("withdrawn", default=None)


def withhold(folder: Path, index: pa.Table) -> tuple[pa.Table, list[Rejection]]:
    """Write the pictures again without those people. Returns the rows kept, and the others.

    They go after the splits are dealt, so that nobody else changes split.
    """
    marks, dataset = WITHDRAWN.get() or (Marks(), "")
    gone = marks.rows(index, dataset)
    if not gone.any():
        return index, []
    with TemporaryDirectory(dir=folder) as aside:
        images, masks = (
            ShardReader(sorted((folder / f"{c}s").rename(Path(aside, c)).iterdir()), c)
            for c in ("image", "mask")
        )

        def sample(row: int) -> Sample:
            cells = index.slice(row, 1).to_pylist()[0]
            mask = masks.read(row) if cells["mask_sha256"] else None
            return to_sample(cells, images.read(row) or b"", mask)

        write_pictures(folder, map(sample, np.flatnonzero(~gone).tolist()))
    # The dataset may be released, so it accounts for each file without naming it.
    hashed = (mark(source or name) for source, name in columns(index.filter(gone), "source", "id"))
    return index.filter(~gone), [Rejection(source, REASON, False) for source in hashed]
