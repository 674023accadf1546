"""A Wiener filter learned from the pairs: it undoes blur as far as the noise allows."""

import numpy as np

from eyeset.generators.sensor.method import Method, Textures, Weights

_POOLING = 3.0  # cycles: neighbouring frequencies behave alike, and lend each other their data
_RIDGE = 0.1


class Wiener(Method):
    """At each frequency round the iris, every output ring is a mix of the probe's rings.

    So the filter can differ from pupil to limbus, as a camera's blur does once unrolled.
    """

    name = "filter"

    def fit(self, probes: Textures, gallery: Textures) -> Weights:
        both = probes.valid & gallery.valid
        seen, wanted = (np.fft.rfft(side.values * both).T for side in (probes, gallery))
        cycles, rows = np.arange(len(seen)), seen.shape[1]
        nearby = np.exp(-0.5 * ((cycles[:, None] - cycles) / _POOLING) ** 2)
        # Real parts alone: a sensor does not turn the iris.
        own, cross = (
            np.tensordot(nearby, (seen @ other.conj().mT).real, 1) for other in (seen, wanted)
        )
        ridge = _RIDGE * np.trace(own, axis1=1, axis2=2) / rows + 1e-6
        mix = np.linalg.solve(own + ridge[:, None, None] * np.eye(rows), cross)
        return {"mix": mix.astype(np.float32)}

    @staticmethod
    def carry(weights: Weights, probes: Textures) -> np.ndarray:
        mixed = weights["mix"].mT @ np.fft.rfft(probes.values).T
        return np.fft.irfft(mixed.T, probes.values.shape[-1])
