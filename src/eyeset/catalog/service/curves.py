"""A table's columns as lines against its first column of numbers, laid out for SVG."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eyeset.catalog.service.results import Table

LEFT, RIGHT, TOP, BOTTOM = 48, 468, 10, 210

_NOT_CURVES = {"low", "high", "frames", "rows", "pairs", "count", "seed", "threshold"}
_MOST_LINES = 8

Points = list[tuple[float, float]]


class Chart(NamedTuple):
    x: str
    y: str
    lines: dict[str, Points]
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]


def charts(table: Table) -> Iterator[Chart]:
    """Rates share a chart, as do columns that end in one word. Text columns tell lines apart."""
    cells = dict(zip(table.columns, zip(*table.rows, strict=True), strict=False))
    numbers = {name: parsed for name, column in cells.items() if (parsed := _numbers(column))}
    if len(numbers) < 2:
        return
    x, *ys = numbers
    groups = [
        *zip(
            *(column for name, column in cells.items() if name not in numbers and any(column)),
            strict=True,
        )
    ]
    lines: dict[str, dict[str, Points]] = defaultdict(lambda: defaultdict(list))
    ys = [name for name in ys if name.rpartition("_")[2] not in _NOT_CURVES]
    all_rates = not any(value < 0 or value > 1 for name in ys for value in numbers[name])
    for name in ys:
        for row, point in enumerate(zip(numbers[x], numbers[name], strict=True)):
            if all(map(math.isfinite, point)):
                label = " ".join([*(groups[row] if groups else ()), name])
                lines["rate" if all_rates else name.rpartition("_")[2]][label].append(point)
    for y, together in lines.items():
        if len(together) <= _MOST_LINES and any(len(line) > 1 for line in together.values()):
            yield _chart(x, y, together)


def _numbers(column: tuple[str, ...]) -> list[float]:
    try:
        return [float(cell or "nan") for cell in column] if any(column) else []
    except ValueError:
        return []


def _chart(x: str, y: str, lines: dict[str, Points]) -> Chart:
    xs, ys = np.concatenate(list(lines.values())).T
    positive = xs[xs > 0]
    is_rate = 0 <= xs.min() <= xs.max() <= 1 and len(positive) and np.ptp(np.log10(positive)) > 2
    across = _Axis(positive if is_rate else xs, LEFT, RIGHT, bool(is_rate))
    up = _Axis(ys, BOTTOM, TOP, False)
    placed = {
        label: [(across.place(a), up.place(b)) for a, b in sorted(line, key=lambda p: p[0])]
        for label, line in lines.items()
    }
    return Chart(x, y, placed, across.ticks(), up.ticks())


class _Axis:
    def __init__(self, values: np.ndarray, start: float, end: float, logarithmic: bool) -> None:
        from matplotlib.ticker import MaxNLocator

        self._span, self._logarithmic = (start, end), logarithmic
        scaled = np.log10(values) if logarithmic else values
        locator = MaxNLocator(5, integer=logarithmic, steps=[1, 2, 5, 10])
        low, high = scaled.min(), scaled.max()
        self._marks = np.asarray(locator.tick_values(low, high if high > low else low + 1), float)

    def place(self, value: float) -> float:
        return self._at(math.log10(max(value, 1e-300)) if self._logarithmic else value)

    def ticks(self) -> dict[float, str]:
        return {
            self._at(m): f"{10**m if self._logarithmic else round(m, 10) + 0:g}"
            for m in self._marks
        }

    def _at(self, scaled: float) -> float:
        return round(float(np.interp(scaled, self._marks[[0, -1]], self._span)), 1)
