"""COCO's run-length coding: runs down the columns, starting with one of zeros."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from eyeset.eye.regions import bounding_box

_OFFSET, _BITS, _MORE, _NEGATIVE = 48, 5, 0x20, 0x10


def encode(region: np.ndarray) -> dict[str, Any]:
    """A boolean map as a compressed `segmentation`."""
    # Only the columns that hold some of it are turned on their side, which is the slow part.
    columns = bounding_box(region)[1]
    flat = cv2.transpose(region.view(np.uint8)[:, columns]) if region.any() else region[:0]
    changes = np.flatnonzero(np.diff(flat.view(bool).ravel(), prepend=False, append=False))
    changes += columns.start * len(region)
    runs = np.diff(changes[changes < region.size], prepend=0, append=region.size)
    runs[3:] -= runs[1:-2].copy()
    text = bytearray()
    for run in runs.tolist():
        more = True
        while more:
            run, digit = divmod(run, 1 << _BITS)
            more = run != (-1 if digit & _NEGATIVE else 0)
            text.append(_OFFSET + digit + _MORE * more)
    return {"size": list(region.shape), "counts": text.decode()}


def decode(counts: str | list[int], shape: tuple[int, int]) -> np.ndarray:
    """The boolean map of compressed or plain runs."""
    runs = list(_numbers(counts) if isinstance(counts, str) else counts)
    if isinstance(counts, str):
        for position in range(3, len(runs)):
            runs[position] += runs[position - 2]
    if sum(runs) != shape[0] * shape[1] or min(runs) < 0:
        raise ValueError("its runs do not add up to its size")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape, order="F")


def _numbers(text: str) -> Iterator[int]:
    number = shift = 0
    for character in text:
        digit = ord(character) - _OFFSET
        number |= (digit & (_MORE - 1)) << shift
        shift += _BITS
        if not digit & _MORE:
            yield number - (1 << shift) if digit & _NEGATIVE else number
            number = shift = 0
