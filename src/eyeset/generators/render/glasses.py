"""Spectacles: a rim, a lens and what the lens mirrors."""

import cmath

import cv2
import numpy as np

from eyeset.generators.render.noise import clouds, log_uniform, ramp
from eyeset.generators.render.shot import Shot
from eyeset.generators.render.strokes import ROUND, lines, patch, spot
from eyeset.steps.seeding import rng_for


def put_on_glasses(shot: Shot, scene: np.ndarray) -> None:
    """The rim keeps clear of the opening, so the mask stands as it is."""
    rng, pose, radius = shot.rng, shot.pose, shot.pose.iris.r
    style = rng_for("glasses", shot.anatomy.glasses_draw)  # a person keeps their pair
    squareness, thickness = style.uniform(0.5, 1), log_uniform(style, 0.06, 0.45)
    u, v = (np.sign(wave) * np.abs(wave) ** squareness for wave in (np.cos(ROUND), np.sin(ROUND)))
    u *= pose.shape.half_width + style.uniform(0.7, 1.7)
    v *= max(pose.shape.upper, pose.shape.lower) + style.uniform(0.9, 1.7)
    outline = pose.to_image(u + rng.uniform(-0.3, 0.3), v + rng.uniform(-0.1, 0.4))
    lens, rim, lamps = np.zeros((3, *scene.shape[1:]), np.uint8)
    patch(lens, outline)
    lines(rim, outline[None], thickness * radius)

    for _ in range(rng.integers(0, 4)):
        at = pose.centre + cmath.rect(radius * rng.uniform(0.9, 2.8), rng.uniform(0, 2 * np.pi))
        spot(lamps, at, radius * log_uniform(rng, 0.06, 0.45), int(rng.integers(90, 256)))
    mirrored = cv2.GaussianBlur(lamps * np.float32(1.3 / 255), (0, 0), 0.04 * radius + 0.3)
    mirrored += log_uniform(rng, 0.02, 0.25) * ramp(
        clouds(rng, shot.size, 4), 0, rng.uniform(0.5, 3)
    )
    coating = shot.tone(np.exp(style.normal(0, 0.25, 3)), 1)
    scene += lens * np.float32(1 / 255) * (coating * mirrored - style.uniform(0.03, 0.25) * scene)
    frame = shot.tone(style.uniform(0.7, 1, 3), 0.8) * log_uniform(style, 0.04, 0.7)
    scene += rim * np.float32(1 / 255) * (frame - scene)
