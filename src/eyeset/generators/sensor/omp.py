"""Orthogonal matching pursuit, for many signals that share one dictionary."""

import numpy as np

from eyeset.eye.compiled import kernel

_NEGLIGIBLE = 1e-6


@kernel
def omp(gram: np.ndarray, correlations: np.ndarray, sparsity: int) -> np.ndarray:
    """Each signal's coefficients, at most `sparsity` of them non-zero.

    `gram` is atoms x atoms; `correlations` is signals x atoms. The chosen atoms are kept
    orthogonal as they come, so neither signals nor atoms are touched again.
    """
    signals, atoms = correlations.shape
    coefficients = np.zeros_like(correlations)
    basis = np.empty((sparsity, atoms), gram.dtype)  # each orthogonal direction against every atom
    chosen, along = np.empty(sparsity, np.int64), np.empty(sparsity, gram.dtype)
    residual = np.empty(atoms, gram.dtype)
    for signal in range(signals):
        residual[:] = correlations[signal]
        count = 0
        while count < min(sparsity, atoms):
            best, strongest = 0, 0.0
            for atom in range(atoms):
                if abs(residual[atom]) > strongest:
                    best, strongest = atom, abs(residual[atom])
            direction = basis[count]
            direction[:] = gram[best]
            for earlier in range(count):
                overlap = basis[earlier, best]
                for atom in range(atoms):
                    direction[atom] -= overlap * basis[earlier, atom]
            if strongest < _NEGLIGIBLE or direction[best] < _NEGLIGIBLE:
                break
            length = np.sqrt(direction[best])
            chosen[count], along[count] = best, residual[best] / length
            for atom in range(atoms):
                direction[atom] /= length
                residual[atom] -= along[count] * direction[atom]
            count += 1
        for k in range(count - 1, -1, -1):
            value = along[k]
            for later in range(k + 1, count):
                value -= basis[k, chosen[later]] * coefficients[signal, chosen[later]]
            coefficients[signal, chosen[k]] = value / basis[k, chosen[k]]
    return coefficients
