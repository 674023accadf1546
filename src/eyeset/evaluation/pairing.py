"""Coding a dataset's irises, and scoring the pairs that count."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import columns
from eyeset.evaluation.error_rates import Tally
from eyeset.eye.code import COLUMNS, ROWS, encode
from eyeset.eye.regions import IRIS
from eyeset.eye.strip import Strip, strip_of
from eyeset.steps.parallel import parallel_map

_BLOCK = 256  # probes scored at a time


class Coded(NamedTuple):
    """One entry for each row that could be encoded."""

    ids: list[str]
    codes: np.ndarray
    irises: list[Hashable]  # whose, and which eye
    captures: list[Hashable]  # the photograph behind the row, which derived rows share

    def take(self, keep: Iterable[bool]) -> "Coded":
        at = np.flatnonzero(list(keep))
        return Coded(
            [self.ids[n] for n in at],
            self.codes[at],
            [self.irises[n] for n in at],
            [self.captures[n] for n in at],
        )


def coded(rows: Dataset) -> Coded:
    """The codes of the rows that have a subject and enough visible iris."""
    from eyeset.eye.hamming import MIN_OVERLAP, pack

    def work(position: int) -> np.ndarray | None:
        sample = rows[position]
        if sample.subject is None:
            return None
        if rows.content == "strips":
            strip: Strip | None = Strip(
                sample.image.astype(np.float32), np.asarray(sample.mask) == IRIS
            )
        else:
            strip = strip_of(sample, ROWS, COLUMNS)
        code = strip and encode(strip)
        return pack(code) if code and code.valid.sum() >= MIN_OVERLAP else None

    codes = list(parallel_map(work, range(len(rows)), "encoding"))
    kept = rows.take(np.flatnonzero([code is not None for code in codes]))
    # MMU 2 tells a person's eyes apart by a code, without saying which is the left.
    whose = [
        c for c in ("population", "subject", "eye", "eye_code") if c in rows.table.schema.names
    ]
    ids, irises = kept.column("id"), list(columns(kept.table, *whose))
    parents = dict(columns(rows.table, "id", "parent"))

    def root(name: str) -> str:
        while parents.get(name):
            name = parents[name]
        return name

    return Coded(
        ids,
        np.array([code for code in codes if code is not None], np.uint8),
        list(irises),
        [(iris, root(name)) for iris, name in zip(irises, ids, strict=True)],
    )


def tally(probes: Coded, gallery: Coded | None = None) -> Tally:
    """Every probe against the gallery or, with none, against every other probe once."""
    from eyeset.eye.hamming import distances

    against = gallery or probes
    irises = _numbered(probes.irises, against.irises)
    captures = _numbered(probes.captures, against.captures)

    def block(start: int) -> Tally:
        some, others = slice(start, start + _BLOCK), slice(0 if gallery else start, None)
        scored = distances(probes.codes[some], against.codes[others])
        counts = captures[0][some, None] != captures[1][others]
        same = irises[0][some, None] == irises[1][others]
        if not gallery:
            counts = np.triu(counts, 1)
        return Tally.of(scored[counts & same], scored[counts & ~same])

    starts = range(0, len(probes.ids) if against.ids else 0, _BLOCK)
    return sum(parallel_map(block, starts, "matching"), Tally())


def _numbered(*lists: list[Hashable]) -> list[np.ndarray]:
    numbers: dict[Hashable, int] = {}
    return [np.array([numbers.setdefault(key, len(numbers)) for key in keys]) for keys in lists]
