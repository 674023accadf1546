"""What every way of translating shares. Textures are N x rows x columns, each at unit power."""

from typing import ClassVar, NamedTuple

import numpy as np

from eyeset.eye.alignment import standardised
from eyeset.eye.strip import Strip

Weights = dict[str, np.ndarray]


class Textures(NamedTuple):
    values: np.ndarray
    valid: np.ndarray

    @classmethod
    def of(cls, strips: Strip) -> "Textures":
        return cls(standardised(strips.texture()), strips.valid)


class Method:
    """`fit` sees aligned pairs. All that `carry` needs is in the weights that it returns."""

    name: ClassVar[str]
    holds_irises: ClassVar[bool] = False  # whether its weights give back the strips it was fed

    @property
    def label(self) -> str:
        return self.name

    def fit(self, probes: Textures, gallery: Textures) -> Weights:
        raise NotImplementedError

    @staticmethod
    def carry(weights: Weights, probes: Textures) -> np.ndarray:
        raise NotImplementedError
