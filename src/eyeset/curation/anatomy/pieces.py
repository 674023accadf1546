"""The connected pieces of a region, and the little morphology that compares them."""

from typing import NamedTuple

import cv2
import numpy as np

from eyeset.eye.regions import Box


class Piece(NamedTuple):
    """Connected pixels, kept with the box that holds them so that small pieces cost little."""

    box: Box
    pixels: np.ndarray  # bool, the size of the box
    area: int
    centre: complex

    def share_in(self, region: np.ndarray) -> float:
        return np.count_nonzero(region[self.box] & self.pixels) / self.area

    def around(self, plane: np.ndarray, reach: int = 1) -> np.ndarray:
        """The values of `plane` outside this piece and within `reach` of it."""
        rows, columns = self.box
        top, left = max(rows.start - reach, 0), max(columns.start - reach, 0)
        window = plane[top : rows.stop + reach, left : columns.stop + reach]
        own = np.zeros(window.shape, bool)
        own[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left] = (
            self.pixels
        )
        return window[grown(own, reach) & ~own]


def pieces(region: np.ndarray, connectivity: int = 8) -> list[Piece]:
    """The pieces of a boolean map, largest first."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    if not width:
        return []
    _, numbers, stats, centres = cv2.connectedComponentsWithStats(
        region[top : top + height, left : left + width].view(np.uint8), connectivity=connectivity
    )
    found = [
        Piece(
            (slice(top + y, top + y + h), slice(left + x, left + x + w)),
            numbers[y : y + h, x : x + w] == number,
            area,
            complex(*centres[number]) + complex(left, top),
        )
        for number, (x, y, w, h, area) in enumerate(stats.tolist()[1:], 1)
    ]
    return sorted(found, key=lambda piece: -piece.area)


def painted(shape: tuple[int, ...], chosen: list[Piece]) -> np.ndarray:
    canvas = np.zeros(shape, bool)
    for piece in chosen:
        canvas[piece.box] |= piece.pixels
    return canvas


def grown(region: np.ndarray, reach: int) -> np.ndarray:
    return cv2.dilate(region.view(np.uint8), _square(reach)).view(bool)


def shrunk(region: np.ndarray, reach: int) -> np.ndarray:
    return cv2.erode(region.view(np.uint8), _square(reach)).view(bool)


def _square(reach: int) -> np.ndarray:
    return np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)  # separable, so far faster than a disc
