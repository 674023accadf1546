"""Values in words, for cards, pages and the terminal alike."""

import json
from collections.abc import Mapping, Sequence
from typing import Any


def size(count: float) -> str:
    """`512 B`, `1.2 MB`."""
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"


def value(given: Any, digits: int = 4) -> str:
    match given:
        case None:
            return "unknown"
        case bool() | dict():
            return json.dumps(given)
        case int():
            return f"{given:,}"
        case float():
            return f"{given:,.0f}" if abs(given) >= 10**digits else f"{given:.{digits}g}"
        case list() | tuple():
            return ", ".join(map(value, given))
    return str(given)


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def parameters(recipe: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={setting(given)}" for name, given in recipe.items())


def setting(given: Any) -> str:
    """A parameter's value, as params.yaml could hold it."""
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)


def table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Rows in aligned columns, with nothing in them that a terminal would obey."""
    cells = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n".join(indent + line for line in lines)
