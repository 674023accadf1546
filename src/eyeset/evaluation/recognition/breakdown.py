"""Error rates by kind of pair: by two rows' values in a column, or by the gap between them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from eyeset.errors import EyesetError
from eyeset.evaluation.recognition.pairing import Scored
from eyeset.eye.error_rates import Tally

MOST_VALUES = 20

_DILATION_GAPS = np.array([0, 0.05, 0.1, 0.2, 0.3])
_UNKNOWN = "unknown"

Sorter = Callable[[Scored], np.ndarray]  # each pair's place among the labels


class Breakdown:
    def __init__(self, column: str, values: Sequence[Any], used: np.ndarray, levels: np.ndarray):
        """`values` has one entry for every row, of which the `used` ones will be paired."""
        present = [values[row] for row in used if values[row] is not None]
        distinct = {str(value) for value in present}
        numeric = all(type(value) in (int, float) for value in present)
        if numeric and (column == "dilation" or len(distinct) > MOST_VALUES // 2):
            self.title = f"{column} difference"
            self._labels, self._sort = _by_gap(column, values, np.array(present))
        elif len(distinct) <= MOST_VALUES:
            self.title = f"{column} pair"
            self._labels, self._sort = _by_values(sorted(distinct), values)
        else:
            raise EyesetError(
                f"Column `{column}` has {len(distinct):,} values, and results can be broken down "
                f"by at most {MOST_VALUES}. Choose some rows with --where."
            )
        self._levels = levels
        self._counts = np.zeros((len(self._labels), 2, len(levels) + 1), np.int64)

    def add(self, scored: Scored, genuine: np.ndarray, level: np.ndarray) -> None:
        cells = (2 * self._sort(scored) + ~genuine) * self._counts.shape[2] + level
        np.add.at(self._counts.ravel(), cells, 1)

    def facts(self, threshold: float) -> list[dict[str, Any]]:
        """Each kind's own EER, and its errors at the whole run's threshold."""
        found = []
        for label, (genuine, impostor) in zip(self._labels, self._counts, strict=True):
            if (tally := Tally(genuine, impostor, self._levels)).has_both:
                fmr, fnmr = (round(rate, 6) for rate in tally.errors_at(threshold))
                found.append({"pairs": label, **tally.facts(), "fmr": fmr, "fnmr": fnmr})
            elif genuine.any() or impostor.any():
                counts = {"genuine": int(genuine.sum()), "impostor": int(impostor.sum())}
                found.append({"pairs": label, **counts, "eer": None})
        return found


def _by_values(names: list[str], values: Sequence[Any]) -> tuple[list[str], Sorter]:
    """Probe's value first. Where the two rows play the same part, their order is by name."""
    places, count = {name: place for place, name in enumerate(names)}, len(names) + 1
    kinds = np.array([places.get(str(value), len(names)) for value in values])

    def sort(scored: Scored) -> np.ndarray:
        probe, gallery = kinds[scored.probe], kinds[scored.gallery]
        swap = scored.mutual & (probe > gallery)
        return np.where(swap, gallery * count + probe, probe * count + gallery)

    return [f"{a} / {b}" for a in (*names, _UNKNOWN) for b in (*names, _UNKNOWN)], sort


def _by_gap(column: str, values: Sequence[Any], present: np.ndarray) -> tuple[list[str], Sorter]:
    edges = _DILATION_GAPS
    if column != "dilation":
        some = np.nanquantile(present, np.linspace(0, 1, 100))
        fifths = np.quantile(np.abs(some[:, None] - some), (0, 0.2, 0.4, 0.6, 0.8))
        edges = np.unique([float(f"{edge:.2g}") for edge in fifths])
    numbers = np.array([v if type(v) in (int, float) else np.nan for v in values], float)

    def sort(scored: Scored) -> np.ndarray:
        gaps = np.abs(numbers[scored.probe] - numbers[scored.gallery])
        return np.searchsorted(np.r_[edges[1:], np.inf], gaps, side="right")  # NaN goes last

    bounded = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    return [*bounded, f"{edges[-1]:g} or more", _UNKNOWN], sort
