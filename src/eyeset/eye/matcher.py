"""The log-Gabor matcher: strips to codes, and codes to distances, under one set of choices."""

from typing import NamedTuple

import numpy as np

from eyeset.eye.code import COLUMNS, encode
from eyeset.eye.strip import Strip

TURN, FRAGILE = 21.0, 0.3
LEAST_VISIBLE = 0.1  # of a strip, for its code to be worth comparing


class LogGabor(NamedTuple):
    """Tobji et al.'s own is `LogGabor(turn=12, fragile=0, normalised=False)`."""

    turn: float = TURN  # degrees each way
    fragile: float = FRAGILE
    normalised: bool = True

    @property
    def max_shift(self) -> int:
        return round(self.turn * COLUMNS / 360)

    def code(self, strip: Strip) -> np.ndarray:
        from eyeset.eye.hamming import pack

        return pack(encode(strip, self.fragile))

    def codes(self, stack: Strip) -> np.ndarray:
        return np.array([self.code(stack.take(number)) for number in range(len(stack.grey))])

    def distances(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        from eyeset.eye.hamming import MIN_OVERLAP, distances

        overlap = round(MIN_OVERLAP * (1 - self.fragile) ** 2)
        return distances(probes, gallery, self.max_shift, overlap, self.normalised)
