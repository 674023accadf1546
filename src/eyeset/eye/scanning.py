"""Finding the few places at which a map of labels changes."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64

from eyeset.eye.compiled import kernel

_BYTE, _EVERY_BYTE = uint64(0xFF), uint64(0x0101010101010101)


@kernel
def turning_points(values: np.ndarray, start: int) -> np.ndarray:
    """Where bytes differ from the one before, with `start` before the first and after the last."""
    found, count, last = np.empty(len(values) + 1, np.int32), 0, uint64(start)
    words, at = values[: len(values) // 8 * 8].view(uint64), 0
    while at < len(words):
        same = last * _EVERY_BYTE
        while at + 1 < len(words) and words[uint64(at)] == same:
            at += 1
        word = words[uint64(at)]
        turns = word ^ (word << uint64(8) | last)  # each byte against the one before
        while turns:
            byte = trailing_zeros(turns) >> uint64(3)
            found[count], count = uint64(8 * at) + byte, count + 1
            turns &= ~(_BYTE << uint64(8) * byte)
        at, last = at + 1, word >> uint64(56)
    for at in range(8 * len(words), len(values) + 1):
        value = uint64(values[at] if at < len(values) else start)
        found[count], count, last = at, count + (value != last), value
    return found[:count].copy()
