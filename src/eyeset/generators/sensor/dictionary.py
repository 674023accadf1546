"""The method of Zheng et al.: a coupled dictionary at each patch location."""

from dataclasses import dataclass

import numpy as np

from eyeset.eye.alignment import rolled, turns_to_any
from eyeset.generators.sensor.method import Method, Textures, Weights


@dataclass(frozen=True)
class Dictionary(Method):
    """OMP writes each of a probe's patches in the probe sensor's atoms. The gallery twin of the
    atom with the largest signed coefficient takes its place, and overlaps are averaged.
    """

    name = "dictionary"
    holds_irises = True

    patch: int
    stride: int
    atoms: int

    @property
    def label(self) -> str:
        return f"dictionary {self.patch}x{self.patch}"

    def fit(self, probes: Textures, gallery: Textures) -> Weights:
        """The pairs themselves: every location cuts its own atoms from them."""
        sizes = np.array([self.patch, min(self.stride, self.patch), self.atoms])
        return {"probes": probes.values, "gallery": gallery.values, "sizes": sizes}

    @staticmethod
    def carry(weights: Weights, probes: Textures) -> np.ndarray:
        from eyeset.generators.sensor import omp, patches

        patch, stride, sparsity = weights["sizes"].tolist()
        _, rows, columns = probes.values.shape
        turns = turns_to_any(probes.values, weights["probes"])
        signals, sources, twins = (
            patches.by_column(textures, patch)
            for textures in (rolled(probes.values, turns), weights["probes"], weights["gallery"])
        )
        total, cover = np.zeros_like(signals), np.zeros_like(signals[0])
        tops = sorted({*range(0, rows - patch, stride), rows - patch})
        for top in tops:
            # Within one band of rows, a patch is a run of memory: nothing need be copied.
            band = np.s_[..., top : top + patch]
            own, known, wanted = (
                np.ascontiguousarray(each[band]) for each in (signals, sources, twins)
            )
            made = np.zeros_like(own)
            for left in range(0, columns, stride):
                atoms = patches.unit_rows(_run(known, left, patch))
                found = omp.omp(atoms @ atoms.T, _run(own, left, patch) @ atoms.T, sparsity)
                patches.paste(made, wanted, found.argmax(axis=1), left, patch)
                cover[left : left + patch][band] += 1
            total[band] += made
        for sums in (total, cover):
            sums[..., :patch, :] += sums[..., columns:, :]
        return rolled((total / cover.clip(1))[:, :columns].mT, -turns)


def _run(band: np.ndarray, left: int, patch: int) -> np.ndarray:
    return band[:, left : left + patch].reshape(len(band), -1)
