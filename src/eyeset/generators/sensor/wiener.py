"""A Wiener filter learned from the pairs: it undoes blur as far as the noise allows."""

import numpy as np

from eyeset.eye.code import log_gabor
from eyeset.generators.sensor.method import Method, Textures, Weights

_POOLING = 3.0  # cycles: neighbouring frequencies behave alike, and lend each other their data
_RIDGE, _WHITENING_FLOOR = 0.1, 0.1


class Wiener(Method):
    """At each frequency round the iris, every output ring is a mix of the probe's rings.

    So the filter can differ from pupil to limbus, as a camera's blur does once unrolled.
    """

    name = "filter"

    def fit(self, probes: Textures, gallery: Textures) -> Weights:
        both = probes.valid & gallery.valid
        seen, wanted = (np.fft.rfft(side.values * both).T for side in (probes, gallery))
        own, identity = _covariance(seen, seen), np.eye(seen.shape[1])
        ridge = _RIDGE * np.einsum("kii->k", own) / len(identity) + 1e-6
        estimate = np.linalg.solve(own + ridge[:, None, None] * identity, _covariance(seen, wanted))
        # The best estimate is smooth, and smooth strangers agree by chance. As a matched filter
        # does, divide out what is already strong in the gallery's codes.
        gain = log_gabor(both.shape[-1])[: len(seen), None, None]
        coded = _covariance(wanted, wanted) * gain**2
        coded /= np.linalg.eigvalsh(coded).max() + 1e-9
        mix = estimate @ np.linalg.inv(coded + _WHITENING_FLOOR * identity)
        return {"mix": mix.astype(np.float32)}

    @staticmethod
    def carry(weights: Weights, probes: Textures) -> np.ndarray:
        mixed = weights["mix"].mT @ np.fft.rfft(probes.values).T
        return np.fft.irfft(mixed.T, probes.values.shape[-1])


def _covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between rings, at each frequency. Its real part alone: a sensor does not turn the iris."""
    cycles = np.arange(len(first))
    nearby = np.exp(-0.5 * ((cycles[:, None] - cycles) / _POOLING) ** 2)
    return np.tensordot(nearby / nearby.sum(1, keepdims=True), (first @ second.conj().mT).real, 1)
