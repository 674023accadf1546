"""A page of thumbnails, with masks and circles drawn over them."""

import heapq
import zlib
from collections.abc import Sequence
from itertools import chain, count

import cv2
import numpy as np

from eyeset.datasets.index import Index
from eyeset.eye.picture import encode, resize, resize_labels, rgb
from eyeset.eye.regions import COLOURS
from eyeset.eye.sample import Sample

FILE_NAME = "contact-sheet.png"

_SAMPLES, _PAIRS_ACROSS = 18, 3
_TILE_WIDTH, _CAPTION_HEIGHT, _GAP = 256, 20, 6
_PAPER, _INK = 24, (215, 215, 215)


def chosen(index: Index) -> list[int]:
    """An even, repeatable choice of rows."""
    ids = chain.from_iterable(block[0].to_pylist() for block in index.blocks(["id"]))
    drawn = heapq.nlargest(_SAMPLES, zip(map(zlib.crc32, map(str.encode, ids)), count()))
    return sorted(row for _, row in drawn)


def tile_height(samples: Sequence[Sample]) -> int:
    tallest = max((sample.size[1] / sample.size[0] for sample in samples), default=0.75)
    return max(round(_TILE_WIDTH * min(tallest, 1.5)), 1)


def png(cells: list[np.ndarray], tile_height: int) -> bytes:
    return grid(cells, _PAIRS_ACROSS) if cells else encode(_paper(_cell_size(tile_height)))


def grid(cells: list[np.ndarray], across: int) -> bytes:
    """A PNG of some cells of one size."""
    cells = cells + [np.full_like(cells[0], _PAPER)] * (-len(cells) % across)
    rows = [np.hstack(cells[at : at + across]) for at in range(0, len(cells), across)]
    return encode(np.vstack(rows))


def thumbnail_of(sample: Sample, within: tuple[int, int]) -> np.ndarray:
    """In RGB, as large as fits a width and height."""
    scale = min(within[0] / sample.size[0], within[1] / sample.size[1])
    width, height = (max(round(side * scale), 1) for side in sample.size)
    return rgb(resize(sample.image, (width, height)))


def captioned(
    panels: Sequence[np.ndarray], size: tuple[int, int], caption: str, baseline: int
) -> np.ndarray:
    """A cell of this width and height, with `panels` side by side at its top left."""
    drawn, row = _paper(size), np.hstack(panels)
    drawn[: row.shape[0], : row.shape[1]] = row
    cv2.putText(drawn, caption, (3, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.42, _INK, 1, cv2.LINE_AA)
    return drawn


def overlay(sample: Sample, thumbnail: np.ndarray) -> np.ndarray:
    """An RGB thumbnail of `sample`, tinted by its mask and ringed by its circles."""
    height, width = thumbnail.shape[:2]
    drawn = thumbnail.copy()
    if sample.mask is not None:
        mask = resize_labels(sample.mask, (width, height))
        tinted = cv2.addWeighted(thumbnail, 0.62, COLOURS[mask], 0.38, 0)
        drawn[mask > 0] = tinted[mask > 0]
    scale = width / sample.size[0]
    for circle in filter(None, (sample.geometry.pupil, sample.geometry.iris)):
        x, y = (round(16 * ((value + 0.5) * scale - 0.5)) for value in circle[:2])
        cv2.circle(drawn, (x, y), round(16 * circle.r * scale), (255, 235, 120), 1, cv2.LINE_AA, 4)
    return drawn


def cell(sample: Sample, tile_height: int) -> np.ndarray:
    """The sample plain and overlaid, above its id."""
    thumbnail = thumbnail_of(sample, (_TILE_WIDTH, tile_height))
    caption = "  ".join(filter(None, (sample.id[-48:], sample.split, sample.origin)))
    panels = thumbnail, overlay(sample, thumbnail)
    return captioned(panels, _cell_size(tile_height), caption, tile_height + 14)


def _cell_size(tile_height: int) -> tuple[int, int]:
    return 2 * _TILE_WIDTH + _GAP, tile_height + _CAPTION_HEIGHT


def _paper(size: tuple[int, int]) -> np.ndarray:
    return np.full((*size[::-1], 3), _PAPER, np.uint8)
