"""The method itself, on stacks of strips: N x rows x columns, float32."""

from itertools import product
from typing import NamedTuple

import numpy as np

FILE_NAME = "dictionary.safetensors"

_MAX_TURN = 12  # degrees between two captures of one eye


class CoupledDictionary(NamedTuple):
    """The same irises through both sensors, aligned. Every patch location cuts its own atoms."""

    gallery: np.ndarray
    probe: np.ndarray


def best_turns(strips: np.ndarray, references: np.ndarray) -> np.ndarray:
    """The columns by which to roll each strip, to fit whichever reference it fits best."""
    columns = strips.shape[2]
    reach = max(round(columns * _MAX_TURN / 360), 1)
    turns = np.arange(-reach, reach + 1)
    own, theirs = _texture(strips), _texture(references).reshape(len(references), -1)
    fits = [(np.roll(own, turn, 2).reshape(len(own), -1) @ theirs.T).max(1) for turn in turns]
    return turns[np.argmax(fits, axis=0)]


def rolled(strips: np.ndarray, turns: np.ndarray) -> np.ndarray:
    return np.stack([np.roll(strip, turn, 1) for strip, turn in zip(strips, turns, strict=True)])


def hallucinate(
    probes: np.ndarray, dictionary: CoupledDictionary, patch: int, stride: int, sparsity: int
) -> np.ndarray:
    """`probes` rebuilt from the gallery sensor's patches.

    OMP writes each patch in the probe sensor's atoms. The gallery twin of the atom with the
    largest signed coefficient takes its place, at its brightness, and overlaps are averaged.
    """
    from eyeset.generators.sensor.omp import omp

    count, rows, columns = probes.shape
    turns = best_turns(probes, dictionary.probe)
    signals, sources, twins = (
        np.pad(strips, ((0, 0), (0, 0), (0, patch)), mode="wrap")
        for strips in (rolled(probes, turns), dictionary.probe, dictionary.gallery)
    )
    brighter = dictionary.gallery.mean() - dictionary.probe.mean()
    total, cover = np.zeros_like(signals), np.zeros_like(signals[0])
    tops = sorted({*range(0, rows - patch, stride), rows - patch})
    for top, left in product(tops, range(0, columns, stride)):
        window = np.s_[..., top : top + patch, left : left + patch]
        patches, atoms = signals[window].reshape(count, -1), _centred(sources[window])
        atoms /= np.linalg.norm(atoms, axis=1, keepdims=True) + np.float32(1e-3)
        best = omp(atoms @ atoms.T, patches @ atoms.T, sparsity).argmax(axis=1)
        replaced = _centred(twins[window])[best]
        replaced += patches.mean(axis=1, keepdims=True) + brighter
        total[window] += replaced.reshape(count, patch, patch)
        cover[window] += 1
    for sums in (total, cover):
        sums[..., :patch] += sums[..., columns:]
    return rolled(total[..., :columns] / cover[:, :columns], -turns)


def _centred(patches: np.ndarray) -> np.ndarray:
    """Patches as rows of zero mean."""
    flat = patches.reshape(len(patches), -1)
    return flat - flat.mean(axis=1, keepdims=True)


def _texture(strips: np.ndarray) -> np.ndarray:
    """Strips at unit norm, without the slow changes that lighting makes round the iris."""
    spectrum = np.fft.rfft(strips)
    spectrum[..., :4] = 0
    texture = np.fft.irfft(spectrum, strips.shape[2])
    return texture / (np.linalg.norm(texture, axis=(1, 2), keepdims=True) + 1e-3)
