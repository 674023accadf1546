"""Keeping withdrawn people out of whatever dataset a step has just written."""

import shutil
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from eyeset.datasets.consent import REASON, Marks, mark
from eyeset.datasets.index import Index
from eyeset.datasets.people import columns
from eyeset.datasets.rows import StoredRows
from eyeset.datasets.writer import Rejection
from eyeset.steps.once import Once
from eyeset.steps.storing import write_made

# Who is withdrawn, and the name of the dataset being built. A pipeline stage sets it.
WITHDRAWN: ContextVar[tuple[Marks, str] | None] = ContextVar("withdrawn", default=None)


def withhold(folder: Path, index: Index) -> tuple[Index, list[Rejection]]:
    """Write the rows again without those people. Returns the rows kept, and the others.

    They go after the splits are dealt, so that nobody else changes split.
    """
    marks, dataset = WITHDRAWN.get() or (Marks(), "")
    if not marks or not (gone := marks.rows(table := index.whole(), dataset)).any():
        return index, []
    index.close()
    everyone = folder / "everyone"
    everyone.mkdir()
    for name in ("images", "masks", "index.parquet"):
        (folder / name).rename(everyone / name)
    rows, kept = Once(lambda: StoredRows.unfinished(everyone)), np.flatnonzero(~gone).tolist()
    index, _ = write_made(folder, lambda row: [rows().sample(row)], kept, "withhold")
    shutil.rmtree(everyone)
    # The dataset may be released, so it accounts for each file without naming it.
    hashed = (mark(source or name) for source, name in columns(table.filter(gone), "source", "id"))
    rejections = [Rejection(source, REASON, False) for source in hashed]
    return index.replaced_by(table.filter(~gone)), rejections
