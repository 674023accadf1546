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
    cells = cells + [_blank(tile_height)] * (-len(cells) % _PAIRS_ACROSS if cells else 1)
    rows = [cells[at : at + _PAIRS_ACROSS] for at in range(0, len(cells), _PAIRS_ACROSS)]
    return encode(np.vstack([np.hstack(row) for row in rows]))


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
    scale = min(_TILE_WIDTH / sample.size[0], tile_height / sample.size[1])
    width, height = (max(round(side * scale), 1) for side in sample.size)
    thumbnail = rgb(resize(sample.image, (width, height)))
    drawn = _blank(tile_height)
    drawn[:height, : 2 * width] = np.hstack([thumbnail, overlay(sample, thumbnail)])
    caption = "  ".join(filter(None, (sample.id[-48:], sample.split, sample.origin)))
    corner = (3, tile_height + 14)
    cv2.putText(drawn, caption, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.42, _INK, 1, cv2.LINE_AA)
    return drawn


def _blank(tile_height: int) -> np.ndarray:
    return np.full((tile_height + _CAPTION_HEIGHT, 2 * _TILE_WIDTH + _GAP, 3), _PAPER, np.uint8)
