"""The method itself, on stacks of strips: N x rows x columns, float32."""

from itertools import product
from typing import NamedTuple

import numpy as np

FILE_NAME = "dictionary.safetensors"

_MAX_TURN = 12  # degrees between two captures of one eye
_LIGHTING_CYCLES = 6  # slower changes round the iris are light and shadow, not tissue


class CoupledDictionary(NamedTuple):
    """The same irises through both sensors, aligned. Every patch location cuts its own atoms."""

    gallery: np.ndarray
    probe: np.ndarray


def best_turns(strips: np.ndarray, references: np.ndarray) -> np.ndarray:
    """The columns by which to roll each strip, to fit whichever reference it fits best."""
    columns = strips.shape[2]
    reach = max(round(columns * _MAX_TURN / 360), 1)
    turns = np.arange(-reach, reach + 1)
    # Signs alone, so that a few lashes cannot outvote the tissue.
    own, theirs = np.sign(texture(strips)), _unit_rows(np.sign(texture(references)))
    fits = [(np.roll(own, turn, 2).reshape(len(own), -1) @ theirs.T).max(1) for turn in turns]
    return turns[np.argmax(fits, axis=0)]


def rolled(strips: np.ndarray, turns: np.ndarray) -> np.ndarray:
    return np.stack([np.roll(strip, turn, 1) for strip, turn in zip(strips, turns, strict=True)])


def hallucinate(
    probes: np.ndarray, dictionary: CoupledDictionary, patch: int, stride: int, sparsity: int
) -> np.ndarray:
    """`probes` rebuilt from the gallery sensor's patches.

    Only texture is replaced: each probe keeps its own lighting, at the gallery's mean grey.
    OMP writes each patch in the probe sensor's atoms. The gallery twin of the atom with the
    largest signed coefficient takes its place, and overlaps are averaged.
    """
    from eyeset.generators.sensor.omp import omp

    count, rows, columns = probes.shape
    turns = best_turns(probes, dictionary.probe)
    signals, sources, twins = (
        np.pad(texture(strips), ((0, 0), (0, 0), (0, patch)), mode="wrap")
        for strips in (rolled(probes, turns), dictionary.probe, dictionary.gallery)
    )
    total, cover = np.zeros_like(signals), np.zeros_like(signals[0])
    tops = sorted({*range(0, rows - patch, stride), rows - patch})
    for top, left in product(tops, range(0, columns, stride)):
        window = np.s_[..., top : top + patch, left : left + patch]
        patches, atoms = signals[window].reshape(count, -1), _unit_rows(sources[window])
        best = omp(atoms @ atoms.T, patches @ atoms.T, sparsity).argmax(axis=1)
        total[window] += twins[window][best]
        cover[window] += 1
    for sums in (total, cover):
        sums[..., :patch] += sums[..., columns:]
    lighting = probes - texture(probes) + dictionary.gallery.mean() - dictionary.probe.mean()
    return lighting + rolled(total[..., :columns] / cover[:, :columns], -turns)


def texture(strips: np.ndarray) -> np.ndarray:
    """Strips without their lighting, which would otherwise decide which patches look alike."""
    spectrum = np.fft.rfft(strips)
    spectrum[..., :_LIGHTING_CYCLES] = 0
    return np.fft.irfft(spectrum, strips.shape[2])


def _unit_rows(patches: np.ndarray) -> np.ndarray:
    """Patches as rows of zero mean and unit norm."""
    flat = patches.reshape(len(patches), -1)
    flat = flat - flat.mean(axis=1, keepdims=True)
    return flat / (np.linalg.norm(flat, axis=1, keepdims=True) + np.float32(1e-3))
