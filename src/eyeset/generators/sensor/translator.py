"""A fitted method, with the tone and contrast that make its textures into strips again."""

from typing import NamedTuple

import numpy as np

from eyeset.eye.alignment import aligned, standardised
from eyeset.eye.strip import Strip
from eyeset.generators.sensor.dictionary import Dictionary
from eyeset.generators.sensor.eigeniris import Eigeniris
from eyeset.generators.sensor.method import Method, Textures, Weights
from eyeset.generators.sensor.network import Network
from eyeset.generators.sensor.wiener import Wiener

METHODS: dict[str, type[Method]] = {m.name: m for m in (Wiener, Network, Eigeniris, Dictionary)}


class Translator(NamedTuple):
    method: type[Method]
    weights: Weights

    @classmethod
    def fit(cls, method: Method, probes: Strip, gallery: Strip) -> "Translator":
        """From stacks of strips, in which each probe lies opposite a gallery strip of its eye."""
        gallery = aligned(gallery, probes)
        weights = method.fit(Textures.of(probes), Textures.of(gallery)) | {
            "tone": (gallery.lighting() - probes.lighting()).mean(axis=(0, 2))[:, None],
            "contrast": gallery.texture().std(keepdims=True),
        }
        return cls(type(method), {name: np.ascontiguousarray(w) for name, w in weights.items()})

    def carry(self, probes: Strip) -> Strip:
        """Each probe keeps its own lighting and its mask."""
        made = self.method.carry(self.weights, Textures.of(probes)) * probes.valid
        # The code ignores a ring's mean, so a method trained on it may leave any there.
        means = made.sum(axis=-1, keepdims=True) / probes.valid.sum(axis=-1, keepdims=True).clip(1)
        texture = standardised((made - means) * probes.valid)
        logs = probes.lighting() + self.weights["tone"] + self.weights["contrast"] * texture
        return Strip(np.rint(np.expm1(logs).clip(0, 255), dtype=np.float32), probes.valid)
