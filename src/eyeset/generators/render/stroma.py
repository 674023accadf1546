"""An iris's own pattern, laid on the rubber sheet so that it stretches with the pupil."""

import numpy as np

from eyeset.generators.render.noise import bump, ramp, smooth_noise

_POLAR = (64, 512)


def iris_texture(rng: np.random.Generator) -> np.ndarray:
    """Log reflectance, pupil at the top: fibres, crypts, a collarette and furrows."""
    depth = np.linspace(0, 1, _POLAR[0], dtype=np.float32)[:, None]
    wander = smooth_noise(rng, _POLAR, (8, 7))
    collarette = depth - rng.uniform(0.25, 0.45) - rng.uniform(0.03, 0.06) * wander[:1]
    fibres = smooth_noise(rng, _POLAR, (7, 0.9)) * (1.1 - 0.6 * depth)
    cells = smooth_noise(rng, _POLAR, (rng.choice([3.2, 4.5, 6]), 3.0))
    openness = rng.uniform(0.3, 1.1)
    zone = bump(collarette - 0.14, rng.uniform(0.28, 0.45))
    crypts = ramp(cells, openness, openness + 0.7) * zone
    trabeculae = bump(cells - openness + 0.35, 0.3) * zone  # the strands that ring each crypt
    furrows = sum(bump(depth - at - 0.012 * wander, 0.014) for at in rng.uniform(0.65, 0.88, 3))
    relief = rng.uniform(0.25, 0.55)
    return (
        rng.uniform(0.06, 0.12) * fibres
        + 0.085 * smooth_noise(rng, _POLAR, (2.6, 3.5))
        + 0.05 * smooth_noise(rng, _POLAR, (7, 12))
        + rng.uniform(0.08, 0.24) * bump(collarette, 0.06)
        + relief * (0.35 * trabeculae - crypts)
        - 0.12 * furrows * ramp(wander, -0.6, 0.4)
    ).astype(np.float32)
