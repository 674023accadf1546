"""Cutting and pasting the dictionary's patches."""

import numpy as np

from eyeset.eye.compiled import kernel


def by_column(textures: np.ndarray, patch: int) -> np.ndarray:
    """N x columns x rows, with the first columns again at the end, as the angle wraps round."""
    return np.pad(textures.mT.astype(np.float32), ((0, 0), (0, patch), (0, 0)), mode="wrap")


@kernel
def unit_rows(patches: np.ndarray) -> np.ndarray:
    """Each row at zero mean and unit norm."""
    units = np.empty(patches.shape, np.float32)
    for number in range(len(patches)):
        unit = units[number]
        unit[:] = patches[number]
        unit -= unit.sum() / np.float32(len(unit))
        power = np.float32(1e-6)
        for at in range(len(unit)):
            power += unit[at] * unit[at]
        unit *= np.float32(1) / np.sqrt(power)
    return units


@kernel
def paste(made: np.ndarray, twins: np.ndarray, chosen: np.ndarray, left: int, patch: int) -> None:
    """Add to each of `made` the patch of its `chosen` twin."""
    for number in range(len(made)):
        target = made[number, left : left + patch].ravel()
        source = twins[chosen[number], left : left + patch].ravel()
        for at in range(len(target)):
            target[at] += source[at]
