"""What stays the same in every capture of one eye. Lengths are in iris radii."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from eyeset.generators.render.noise import bump, ramp, smooth_noise
from eyeset.steps.seeding import rng_for

_POLAR = (64, 512)
_SKIN_TONES = np.array(
    [(0.93, 0.76, 0.67), (0.80, 0.60, 0.46), (0.58, 0.39, 0.28), (0.33, 0.21, 0.15)]
)
_IRIS_TONES = np.array(
    [
        (0.36, 0.48, 0.60),
        (0.42, 0.48, 0.46),
        (0.40, 0.42, 0.24),
        (0.42, 0.27, 0.13),
        (0.20, 0.11, 0.07),
    ]
)


@dataclass(frozen=True)
class Anatomy:
    skin_tone: np.ndarray  # RGB, 0 to 1
    iris_tone: np.ndarray
    iris_infrared: float
    half_width: float
    upper_lid: float
    lower_lid: float
    crease: float
    lash_length: float
    pupil_offset: np.ndarray
    stroma: np.ndarray  # polar textures: the iris's structure,
    pigment: np.ndarray  # and what another wavelength shows instead
    skin: np.ndarray
    vessels: np.ndarray


@lru_cache(maxsize=16)
def anatomy_of(seed: int, subject: str, eye: str) -> Anatomy:
    """A person's two eyes share their colours and shape, and differ in every texture."""
    person, own = rng_for("person", seed, subject), rng_for("eye", seed, subject, eye)
    return Anatomy(
        skin_tone=_between(_SKIN_TONES, person.random()),
        iris_tone=_between(_IRIS_TONES, person.random()),
        iris_infrared=person.uniform(0.28, 0.44),
        half_width=person.uniform(1.9, 2.35),
        upper_lid=person.uniform(0.68, 1.02),
        lower_lid=person.uniform(0.72, 0.98),
        crease=person.uniform(0.25, 0.6),
        lash_length=person.uniform(0.3, 0.6),
        pupil_offset=own.normal(0, 0.025, 2).clip(-0.06, 0.06),
        stroma=_iris_texture(own),
        pigment=_iris_texture(own),
        skin=0.4 * smooth_noise(own, (256, 256), (0.6, 0.9))
        + smooth_noise(own, (256, 256), (9, 12)),
        vessels=_vessels(own),
    )


def _between(tones: np.ndarray, share: float) -> np.ndarray:
    stops = np.linspace(0, 1, len(tones))
    return np.array([np.interp(share, stops, channel) for channel in tones.T], np.float32)


def _iris_texture(rng: np.random.Generator) -> np.ndarray:
    """Log reflectance on the rubber sheet: fibres, crypts, a collarette and furrows."""
    depth = np.linspace(0, 1, _POLAR[0], dtype=np.float32)[:, None]
    wander = smooth_noise(rng, _POLAR, (8, 7))
    collarette = depth - rng.uniform(0.28, 0.42) - 0.045 * wander[:1]
    fibres = smooth_noise(rng, _POLAR, (7, 0.9)) * (1.1 - 0.6 * depth)
    crypts = ramp(smooth_noise(rng, _POLAR, (3.2, 3.0)), 0.9, 1.7) * bump(collarette - 0.12, 0.32)
    furrows = sum(bump(depth - at - 0.012 * wander, 0.014) for at in rng.uniform(0.65, 0.88, 3))
    return (
        0.085 * fibres
        + 0.085 * smooth_noise(rng, _POLAR, (2.6, 3.5))
        + 0.05 * smooth_noise(rng, _POLAR, (7, 12))
        + 0.20 * bump(collarette, 0.06)
        - rng.uniform(0.3, 0.6) * crypts
        - 0.12 * furrows * ramp(wander, -0.6, 0.4)
    ).astype(np.float32)


def _vessels(rng: np.random.Generator) -> np.ndarray:
    """Thin wandering lines: where a smooth field crosses zero."""
    lines = bump(smooth_noise(rng, (256, 256), (6, 13)), 0.06)
    fading = ramp(smooth_noise(rng, (256, 256), (10, 14)), -0.4, 1.2)
    return cv2.GaussianBlur(lines * fading, (0, 0), 0.5)
