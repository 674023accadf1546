"""Sets of pixels whose cost grows with their outline, and not with their area or their frame."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.curation.anatomy import runs
from eyeset.curation.anatomy.runs import BOTH, EITHER, FIRST_ONLY
from eyeset.eye.regions import hull


class Window(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Region:
    """It has the operators of a set. `&` and `-` are quickest with the smaller one first."""

    __slots__ = ("_area", "_ends")

    def __init__(self, ends: np.ndarray) -> None:
        self._ends, self._area = ends, 0

    @staticmethod
    def union(parts: Sequence["Region"]) -> "Region":
        if len(parts) < 2:
            return parts[0] if parts else NOTHING
        return Region.union(parts[::2]) | Region.union(parts[1::2])

    def __bool__(self) -> bool:
        return len(self._ends) > 0

    def __and__(self, other: "Region") -> "Region":
        return Region(runs.combined(self._ends, other._ends, BOTH))

    def __or__(self, other: "Region") -> "Region":
        return Region(runs.combined(self._ends, other._ends, EITHER))

    def __sub__(self, other: "Region") -> "Region":
        return Region(runs.combined(self._ends, other._ends, FIRST_ONLY))

    @property
    def area(self) -> int:
        self._area = self._area or runs.area(self._ends)
        return self._area

    @property
    def tips(self) -> np.ndarray:
        """The x and y of each run's first and last pixel, which have the region's convex hull."""
        return runs.tips(self._ends)

    @property
    def centre(self) -> complex:
        return runs.total(self._ends) / self.area

    def window(self, margin: int = 0) -> Window:
        left, top, width, height = cv2.boundingRect(self.tips)
        return Window(left - margin, top - margin, width + 2 * margin, height + 2 * margin)

    def share_in(self, other: "Region") -> float:
        return (self & other).area / self.area

    def grown(self, reach: int) -> "Region":
        """By a square."""
        return Region(runs.swept(self._ends, reach))

    def shrunk(self, reach: int) -> "Region":
        return self.grown(-reach)

    def around(self, reach: int = 1) -> "Region":
        return self.grown(reach) - self

    def pieces(self) -> list["Region"]:
        """Its connected pieces, largest first."""
        ends, starts = runs.connected(self._ends, 1)
        if len(starts) == 2:
            return [self]
        found = [Region(ends[start:stop]) for start, stop in pairwise(starts.tolist())]
        return sorted(found, key=lambda piece: -piece.area)

    def filled(self) -> "Region":
        """With its holes."""
        return Region(runs.filled(self._ends))

    def hull(self) -> "Region":
        """The convex hull, specks aside."""
        window = self.window(1)
        return regions_of(hull(self.pixels(window)).view(np.uint8), *window[:2])[0]

    def outline(self) -> np.ndarray:
        """The outer contour of a connected region."""
        window = self.window()
        pixels, how = self.pixels(window).view(np.uint8), cv2.CHAIN_APPROX_SIMPLE
        return cv2.findContours(pixels, cv2.RETR_EXTERNAL, how, offset=window[:2])[0][0]

    def paint(self, canvas: np.ndarray, window: Window, ink: int) -> None:
        runs.paint(canvas, window.left, window.top, self._ends, ink)

    def pixels(self, window: Window) -> np.ndarray:
        """A boolean map."""
        canvas = np.zeros((window.height, window.width), np.uint8)
        self.paint(canvas, window, 1)
        return canvas.view(bool)

    def points(self) -> np.ndarray:
        """The row and column of every pixel."""
        window = self.window()
        return np.argwhere(self.pixels(window)) + np.array([window.top, window.left])


NOTHING = Region(np.empty(0, np.int64))


def regions_of(mask: np.ndarray, left: int = 0, top: int = 0) -> list[Region]:
    """The pixels labelled 1, 2 and 3 in a map with this corner."""
    return [
        Region(ends) for ends in runs.of_labels(np.ascontiguousarray(mask, np.uint8), left, top)
    ]
