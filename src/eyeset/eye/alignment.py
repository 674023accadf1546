"""Turning strips to fit one another, and how alike they then are. All take stacks."""

from typing import NamedTuple

import numpy as np

from eyeset.eye.code import log_gabor
from eyeset.eye.matcher import TURN
from eyeset.eye.strip import Strip

_CYCLES = 48  # the code's filter passes little above this


class Fidelity(NamedTuple):
    psnr: float  # dB
    ssim: float
    mse: float  # greys squared


def standardised(textures: np.ndarray) -> np.ndarray:
    """Each texture at unit power."""
    return textures / (np.sqrt(np.square(textures).mean(axis=(-2, -1), keepdims=True)) + 1e-6)


def turns_to(textures: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """The columns by which to roll each texture, to fit its partner."""
    turns, waves = _turns(textures.shape[-1])
    products = (_band(textures).conj() * _band(partners)).sum(axis=-2)
    return turns[(products @ waves).real.argmax(axis=-1)]


def turns_to_any(textures: np.ndarray, references: np.ndarray) -> np.ndarray:
    """The columns by which to roll each texture, to fit whichever reference it fits best."""
    turns, waves = _turns(textures.shape[-1])
    products = _band(textures).conj().transpose(2, 0, 1) @ _band(references).transpose(2, 1, 0)
    return turns[np.tensordot(waves, products, (0, 0)).real.max(axis=2).argmax(axis=0)]


def rolled(stack: np.ndarray, turns: np.ndarray) -> np.ndarray:
    return np.stack([np.roll(each, turn, -1) for each, turn in zip(stack, turns, strict=True)])


def aligned(strips: Strip, partners: Strip) -> Strip:
    """`strips`, each turned to fit its partner."""
    turns = turns_to(strips.texture(), partners.texture())
    return Strip(rolled(strips.grey, turns), rolled(strips.valid, turns))


def fidelity(strips: Strip, truths: Strip) -> Fidelity:
    """Means over the strips, each against its aligned truth, where both are valid."""
    from skimage.metrics import structural_similarity

    found = []
    for own, true, both in zip(
        strips.patched(), truths.patched(), strips.valid & truths.valid, strict=True
    ):
        if both.any():
            error = max(float(np.square(own - true)[both].mean()), 1 / 12)  # rounding's, at least
            likeness = structural_similarity(own, true, data_range=255, full=True)[1]
            found.append((10 * np.log10(255**2 / error), likeness[both].mean(), error))
    return Fidelity(*np.mean(found or [(0, 0, 255**2)], axis=0).round(4).tolist())


def _turns(columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The turns to try, and the waves that read each one off a cross-spectrum."""
    reach = max(round(columns * TURN / 360), 1)
    turns, cycles = np.arange(-reach, reach + 1), np.arange(min(_CYCLES, columns // 2))
    return turns, np.exp(2j * np.pi * np.outer(cycles, turns) / columns).astype(np.complex64)


def _band(textures: np.ndarray) -> np.ndarray:
    """Spectra as the code's filter weighs them, at unit power."""
    columns = textures.shape[-1]
    kept = min(_CYCLES, columns // 2)
    # Clipped, so that a few lashes cannot outvote the tissue.
    band = np.fft.rfft(standardised(textures).clip(-2, 2))[..., :kept] * log_gabor(columns)[:kept]
    return band / (np.linalg.norm(band, axis=(-2, -1), keepdims=True) + 1e-6)
