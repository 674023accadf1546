"""Which pairs count, and scoring them a tile at a time."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from eyeset.evaluation.recognition.rows import Rows
from eyeset.steps.parallel import parallel_map

Matcher = Callable[[np.ndarray, np.ndarray], np.ndarray]  # probe rows x gallery rows

_TILE = (128, 1024)


class Scored(NamedTuple):
    """Some pairs. A `mutual` pair stands for both its orders, as in all against all."""

    probe: np.ndarray
    gallery: np.ndarray
    distance: np.ndarray
    mutual: np.ndarray

    def take(self, which: np.ndarray) -> "Scored":
        return Scored(*(part[which] for part in self))


def comparable(rows: Rows, probe: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """Pairs that are known to be of one iris or of two, and not of one photograph."""
    unknown = (rows.person[probe] == rows.person[gallery]) & (
        rows.either_eye[probe] | rows.either_eye[gallery]
    )
    named = rows.named[probe] & rows.named[gallery]
    return named & ~unknown & (rows.capture[probe] != rows.capture[gallery])


class Pairing(NamedTuple):
    """Every probe against every gallery row. Rows that are both meet each other once."""

    probes: np.ndarray
    gallery: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return np.union1d(self.probes, self.gallery)

    def within(self, kept: np.ndarray) -> "Pairing":
        return Pairing(*(side[kept[side]] for side in self))

    def scored(self, rows: Rows, matcher: Matcher) -> Iterable[Scored]:
        both = np.isin(np.arange(len(rows)), np.intersect1d(self.probes, self.gallery))

        def work(corner: tuple[int, ...]) -> Scored:
            probes, gallery = (
                side[start : start + size]
                for side, start, size in zip(self, corner, _TILE, strict=True)
            )
            mutual = both[probes, None] & both[gallery]
            counts = comparable(rows, probes[:, None], gallery)
            counts &= ~mutual | (probes[:, None] < gallery)
            needed = counts.any(axis=0)
            distances = np.zeros(counts.shape, np.float32)
            if needed.any():
                distances[:, needed] = matcher(probes, gallery[needed])
            down, across = np.nonzero(counts)
            return Scored(probes[down], gallery[across], distances[counts], mutual[counts])

        starts = (range(0, len(side), size) for side, size in zip(self, _TILE, strict=True))
        return parallel_map(work, list(product(*starts)), "matching")
