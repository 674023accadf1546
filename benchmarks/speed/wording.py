"""Figures as the tables give them."""

from benchmarks.speed.case import Facts


def figure(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def seconds(value: float) -> str:
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{figure(value * scale)} {unit}"


def size(value: float) -> str:
    power = min(len(str(int(value))) - 1, 15) // 3
    return f"{figure(value / 1000**power)} {('B', 'kB', 'MB', 'GB', 'TB', 'PB')[power]}"


def times(ratio: float) -> str:
    return f"{figure(ratio)}x"


def judged(ratio: float, least: float = 0, most: float = float("inf")) -> str:
    return f"{times(ratio)}, {'met' if least <= ratio <= most else '**missed**'}"


def usage(facts: Facts) -> str:
    """Wall time, CPU time and peak memory."""
    return f"{figure(facts['wall'])} s, {figure(facts['cpu'])} s, {size(facts['peak'])}"
