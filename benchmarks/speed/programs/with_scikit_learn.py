"""Zheng et al.'s patch dictionaries, with scikit-learn's OMP on one Gram matrix a location."""

import warnings

import numpy as np
from sklearn.linear_model import orthogonal_mp_gram


def hallucination(path, patch, stride, atoms):
    warnings.filterwarnings("ignore", "Orthogonal matching pursuit ended")  # on masked patches
    probes, enrolled, gallery = np.load(path).values()
    _, rows, columns = probes.shape

    def work():
        total, cover = np.zeros_like(probes), np.zeros_like(probes[0])
        for top in sorted({*range(0, rows - patch, stride), rows - patch}):
            for left in range(0, columns, stride):
                at = np.s_[..., top : top + patch, np.arange(left, left + patch) % columns]
                known, own = (each[at].reshape(len(each), -1) for each in (enrolled, probes))
                known = known - known.mean(axis=1, keepdims=True)
                known /= np.linalg.norm(known, axis=1, keepdims=True) + 1e-6
                found = orthogonal_mp_gram(known @ known.T, known @ own.T, n_nonzero_coefs=atoms)
                total[at] += gallery[at][found.argmax(axis=0)]
                cover[at] += 1
        yield (total / cover,)

    return work
