"""The baseline of Zheng et al.: PCA on stacked pairs, with coefficients from the probe's half."""

import numpy as np

from eyeset.eye.alignment import rolled, turns_to_any
from eyeset.generators.sensor.method import Method, Textures, Weights

_RIDGE = 1e-3


class Eigeniris(Method):
    name = "eigeniris"
    holds_irises = True

    def fit(self, probes: Textures, gallery: Textures) -> Weights:
        pairs = np.stack([probes.values, gallery.values], 1).reshape(len(probes.values), -1)
        mean = pairs.mean(axis=0)
        _, spreads, axes = np.linalg.svd(pairs - mean, full_matrices=False)
        axes = axes[spreads > 1e-4 * spreads[0]]
        of_probe, of_gallery = np.split(axes, 2, axis=1)
        solver = np.linalg.solve(of_probe @ of_probe.T + _RIDGE * np.eye(len(axes)), of_probe)
        return {
            "probes": probes.values,
            "means": mean.reshape(2, -1),
            "solver": solver.astype(np.float32),
            "eigenirises": of_gallery,
        }

    @staticmethod
    def carry(weights: Weights, probes: Textures) -> np.ndarray:
        turns, (probe_mean, gallery_mean) = (
            turns_to_any(probes.values, weights["probes"]),
            weights["means"],
        )
        flat = rolled(probes.values, turns).reshape(len(turns), -1)
        made = (flat - probe_mean) @ weights["solver"].T @ weights["eigenirises"] + gallery_mean
        return rolled(made.reshape(probes.values.shape), -turns)
