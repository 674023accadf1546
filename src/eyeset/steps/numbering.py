"""Rows' keys as small numbers."""

from collections.abc import Hashable, Iterable

import numpy as np


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """Equal keys share a number. They count from 0, in the order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64)


def together(keys: Iterable[Hashable]) -> np.ndarray:
    """An order that puts equal keys side by side, and otherwise changes nothing."""
    return np.argsort(numbered(keys), kind="stable")
