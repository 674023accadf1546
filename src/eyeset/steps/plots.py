"""Plots in one style, whose bytes depend only on what they show."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE: dict[str, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "text.parse_math": False,  # labels hold users' text
}


@contextmanager
def plotting(target: Path | BinaryIO, inches: tuple[float, float]) -> Iterator["Figure"]:
    """An empty figure, which is written to `target` as a PNG."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", "petroff10", _STYLE]):
        figure = Figure(inches, dpi=130, layout="constrained")
        yield figure
        figure.savefig(target, format="png", metadata={"Software": None})
