"""Which iris codes match, in units that the set's own strangers calibrate."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from eyeset.curation.sketches import nearer_than
from eyeset.eye.hamming import distances
from eyeset.steps.parallel import parallel_map
from eyeset.steps.spill import SpilledArray

_OVERLAP = 2400  # bits: a quarter of the code
_SKETCH_ERROR = 0.08  # by how much two sketches may be farther apart than their codes
_SAMPLE, _BLOCK, _MOST_MATCHES = 300, 128, 8
# The distance between strangers' irises, where a set has too few of them to say.
_USUAL_MEAN, _USUAL_SPREAD, _FEWEST_PAIRS = 0.468, 0.016, 100


class Gallery(NamedTuple):
    codes: SpilledArray  # packed
    sketches: SpilledArray
    visible: np.ndarray  # the share of each code that is valid
    person: np.ndarray  # a number for each; rows with one number are not strangers


class Scale(NamedTuple):
    """Turns distances into scores: deviations below the distance between strangers."""

    mean: float
    spread: float
    visible: float

    @classmethod
    def of(cls, gallery: Gallery) -> "Scale":
        some = np.unique(np.linspace(0, len(gallery.codes) - 1, _SAMPLE).astype(int))
        apart = distances(gallery.codes[some], gallery.codes[some], min_overlap=_OVERLAP)
        strangers = apart[(gallery.person[some, None] != gallery.person[some]) & ~np.isnan(apart)]
        visible = float(np.median(gallery.visible))
        if len(strangers) < _FEWEST_PAIRS:
            return cls(_USUAL_MEAN, _USUAL_SPREAD, visible)
        low, mean, high = np.percentile(strangers, (16, 50, 84)).tolist()
        return cls(mean, max((high - low) / 2, 0.8 * _USUAL_SPREAD), visible)

    @property
    def is_usual(self) -> bool:
        """False where codes follow the lids and the lighting more than the iris."""
        return self.mean > 0.44 and self.spread < 1.5 * _USUAL_SPREAD

    def scores(self, gallery: Gallery, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """NaN where too few bits overlap. The fewer do, the more a low distance owes to chance."""
        apart = distances(gallery.codes[rows], gallery.codes[others], min_overlap=_OVERLAP)
        weight = np.sqrt(np.outer(gallery.visible[rows], gallery.visible[others])) / self.visible
        return (self.mean - apart) / self.spread * np.minimum(weight, 1)


def sure_score(pairs: float) -> float:
    """A score that no two strangers reach by chance. It grows with the number of tries."""
    return 4.5 + 0.75 * float(np.log10(max(pairs, 1000)))


def matches(
    gallery: Gallery, scale: Scale, probes: int, eye: np.ndarray, least: float
) -> Iterator[tuple[int, int, float]]:
    """For each of the first `probes` rows, its best matches among rows filed under another eye."""

    blocks = np.array_split(np.arange(len(eye)), len(eye) // _BLOCK + 1)
    # All pairs meet as sketches, once each. Only those that come near meet as whole codes.
    plain = np.concatenate([gallery.sketches[rows][:, 0].copy() for rows in blocks])
    limit = scale.mean - least * scale.spread + _SKETCH_ERROR

    def search(rows: np.ndarray) -> list[tuple[int, int, float]]:
        found: list[tuple[int, int, float]] = []
        for row, shifted in zip(rows.tolist(), gallery.sketches[rows], strict=True):
            others = row + 1 + np.flatnonzero(nearer_than(limit, shifted, plain[row + 1 :]))
            if len(others := others[eye[others] != eye[row]]):
                scores = scale.scores(gallery, np.array([row]), others)[0]
                sure = scores >= least
                found += zip(repeat(row), others[sure].tolist(), scores[sure].tolist())
        return found

    best = defaultdict[int, list[tuple[float, int]]](list)
    for found in parallel_map(search, [rows[rows < probes] for rows in blocks], "match"):
        for one, two, score in found:
            for row, other in ((one, two), (two, one)):
                best[row] = sorted([*best[row], (-score, other)])[:_MOST_MATCHES]
    for row in sorted(row for row in best if row < probes):
        yield from ((row, other, -score) for score, other in best[row])
