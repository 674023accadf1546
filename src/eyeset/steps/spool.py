"""Writing a dataset on a cluster, with the bytes that one machine gives.

Where a shard ends depends on the sizes of all the pictures before it. So workers first set their
pictures down in spool files, and report only where they lie. From the sizes, the client tells
workers which pictures to gather into each shard.
"""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import IO, Any, NamedTuple
from uuid import uuid4

from eyeset.datasets.index import Index
from eyeset.datasets.rows import PICTURES, Row
from eyeset.datasets.shards import ShardWriter, is_full, shard_name
from eyeset.datasets.writer import IndexWriter
from eyeset.steps.parallel import in_batches, progress


class _Span(NamedTuple):
    """Where a row's picture waits."""

    sample_id: str
    spool: str
    start: int
    size: int


class _Spooled(NamedTuple):
    cells: dict[str, Any]
    spans: list[_Span]  # one for each of PICTURES


class _Shard(NamedTuple):
    column: str
    number: int
    spans: list[_Span]


def write_on_cluster(
    folder: Path,
    work: Callable[[Any], list[Any]],
    items: Collection[Any],
    label: str,
    aside: Callable[[Any], None],
) -> Index:
    """Write the Rows that `work` makes of each item. `aside` gets whatever else it makes."""
    for column in PICTURES:
        (folder / f"{column}s").mkdir()
    spools = folder / f"spools-{uuid4().hex}"
    spools.mkdir()
    with IndexWriter.open(folder) as index:

        def spans() -> Iterator[list[_Span]]:
            made = in_batches(lambda batch: _set_down(map(work, batch), spools), items, label, True)
            for item in chain.from_iterable(progress(made, label, len(items))):
                if isinstance(item, _Spooled):
                    index.add(item.cells)
                    yield item.spans
                else:
                    aside(item)

        def gather(shards: list[_Shard]) -> list[tuple[str, list[str]]]:
            return [(shard.column, _gather(shard, spools, folder)) for shard in shards]

        last: dict[str, list[str]] = {}
        for column, used in in_batches(gather, _cut(spans()), "shards", portable=True):
            # The last spool of a shard may also begin the next.
            for spool in {*last.get(column, ()), *used} - {*used[-1:]}:
                (spools / spool).unlink()
            last[column] = used[-1:]
        shutil.rmtree(spools)
        return index.finish()


def _set_down(made: Iterable[list[Any]], spools: Path) -> list[list[Any]]:
    """Each try has files of its own: a worker that was given up on may still be writing."""
    names = uuid4().hex, uuid4().hex
    with (spools / names[0]).open("wb") as images, (spools / names[1]).open("wb") as masks:

        def spooled(row: Row) -> _Spooled:
            places = zip((row.image, row.mask), (images, masks), names, strict=True)
            return _Spooled(row.cells, [_append(row.cells["id"], *place) for place in places])

        return [[spooled(item) if isinstance(item, Row) else item for item in one] for one in made]


def _append(sample_id: str, picture: bytes, spool: IO[bytes], name: str) -> _Span:
    return _Span(sample_id, name, spool.tell(), spool.write(picture))


def _cut(rows: Iterable[list[_Span]]) -> Iterator[_Shard]:
    shards, sizes = [_Shard(column, 0, []) for column in PICTURES], [0] * len(PICTURES)
    for spans in rows:
        for at, (shard, span) in enumerate(zip(shards, spans, strict=True)):
            if is_full(len(shard.spans), sizes[at]):
                yield shard
                shards[at], sizes[at] = _Shard(shard.column, shard.number + 1, []), 0
            shards[at].spans.append(span)
            sizes[at] += span.size
    yield from shards


def _gather(shard: _Shard, spools: Path, folder: Path) -> list[str]:
    """Write a shard, whole or not at all. Returns the spools that it took from, in order."""
    draft, used = spools / uuid4().hex, []
    writer = ShardWriter(draft, shard.column)
    for name, spans in groupby(shard.spans, lambda span: span.spool):
        used.append(name)
        with (spools / name).open("rb") as spool:
            for span in spans:
                spool.seek(span.start)
                writer.add(span.sample_id, spool.read(span.size))
    writer.close()
    draft.replace(folder / shard_name(shard.column, shard.number))
    return used
