"""Storing the rows that a step makes, from workers here or on a cluster."""

from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from eyeset.datasets import contact_sheet
from eyeset.datasets.index import Index
from eyeset.datasets.rows import Row, StoredRows
from eyeset.datasets.writer import Rejection, write_rows
from eyeset.eye.sample import Sample
from eyeset.steps.cluster import CLUSTER
from eyeset.steps.parallel import elsewhere, parallel_map
from eyeset.steps.spool import write_on_cluster

T = TypeVar("T")


def write_made(
    folder: Path,
    make: Callable[[T], Iterable[object]],
    items: Collection[T],
    label: str,
    note: Callable[[Any], object] | None = None,
) -> tuple[Index, list[Rejection]]:
    """Write the shards and index of the Samples that `make` gives for each item.

    `make` is portable, as `parallel_map` means it. It may also give Rejections, and other small
    things, which `note` gets in order.
    """
    rejections: list[Rejection] = []

    def work(item: T) -> list[object]:
        return [Row.of(made) if isinstance(made, Sample) else made for made in make(item)]

    def aside(made: object) -> None:
        if isinstance(made, Rejection):
            rejections.append(made)
        else:
            assert note, f"{label} made a {type(made).__name__}, which is no Sample or Rejection"
            note(made)

    def rows() -> Generator[Row, None, None]:
        for made in chain.from_iterable(parallel_map(work, items, label, portable=True)):
            if isinstance(made, Row):
                yield made
            else:
                aside(made)

    if CLUSTER.get():
        return write_on_cluster(folder, work, items, label, aside), rejections
    with closing(rows()) as made:  # a failure to write ends the workers at once
        return write_rows(folder, made), rejections


def draw_contact_sheet(folder: Path) -> None:
    def draw() -> None:
        rows = StoredRows.unfinished(folder)
        samples = [rows.sample(row) for row in contact_sheet.chosen(rows.cells)]
        height = contact_sheet.tile_height(samples)
        cells = parallel_map(lambda s: contact_sheet.cell(s.packed(), height), samples, "sheet")
        (folder / contact_sheet.FILE_NAME).write_bytes(contact_sheet.png([*cells], height))

    elsewhere(draw, "sheet")
