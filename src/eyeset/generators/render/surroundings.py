"""What is in the frame besides the face."""

import cv2
import numpy as np

from eyeset.generators.render.noise import clouds, log_uniform, ramp
from eyeset.generators.render.shot import Shot
from eyeset.generators.render.strokes import ROUND, lines, patch, spot


def add_surroundings(shot: Shot, scene: np.ndarray) -> None:
    """Hair, a headset or the room, wherever the face ends. They never reach the opening."""
    rng, lids = shot.rng, shot.pose.shape
    u, v = shot.grid(8)
    heading = rng.uniform(0, 2 * np.pi)
    cos, sin = float(np.cos(heading)), float(np.sin(heading))
    outward = cos * u + sin * v - rng.uniform(0, 0.08) * (cos * v - sin * u) ** 2 * rng.normal()
    beyond = ramp(outward, 0, log_uniform(rng, 0.15, 1.5) + 0.01) if rng.random() < 0.85 else 1
    tall = max(lids.upper, lids.lower, 0.6) + 0.5
    clear = np.hypot(u / (lids.half_width + 0.3), v / tall) - log_uniform(rng, 1, 2.4)
    beyond = beyond * ramp(clear, 0, log_uniform(rng, 0.05, 0.8))
    if beyond.any():
        scene += cv2.resize(beyond, shot.size) * (_clutter(shot) - scene)


def _clutter(shot: Shot) -> np.ndarray:
    """Shapes of no meaning, dark discs among them, so that not every one passes for an iris."""
    rng, (width, height) = shot.rng, shot.size
    level = log_uniform(rng, 0.02, 0.9)
    texture = np.exp(rng.uniform(0, 0.6) * clouds(rng, shot.size, int(log_uniform(rng, 2, 60))))
    backdrop = shot.tone(np.exp(rng.normal(0, 0.3, 3)), 1) * level * texture
    for _ in range(rng.integers(0, 7)):
        shape = np.zeros((height, width), np.uint8)
        points = rng.uniform(0, width, 4) + 1j * rng.uniform(0, height, 4)
        match rng.integers(4):
            case 0:
                axes = height * log_uniform(rng, 0.03, 0.45) * np.array([1, rng.uniform(0.4, 1)])
                oval = axes[0] * np.cos(ROUND) + 1j * axes[1] * np.sin(ROUND)
                patch(shape, points[0] + oval * np.exp(1j * rng.uniform(0, np.pi)))
            case 1:
                letters = "".join(rng.choice(list("oOQ0@aegbdp8-x "), 8))
                corner = (int(points[0].real - width / 2), int(points[0].imag))
                scale = height * log_uniform(rng, 0.003, 0.02)
                cv2.putText(shape, letters, corner, 0, scale, (255,), int(rng.integers(1, 4)))
            case 2:
                patch(shape, points)
            case _:
                lines(shape, points[None], height * log_uniform(rng, 0.005, 0.08))
        tone = shot.tone(np.exp(rng.normal(0, 0.3, 3)), 1) * log_uniform(rng, 0.02, 0.9)
        soft = cv2.GaussianBlur(shape, (0, 0), height * log_uniform(rng, 0.003, 0.03))
        backdrop += soft * np.float32(1 / 255) * (tone * texture - backdrop)
    return backdrop


def field_stop(shot: Shot) -> np.ndarray:
    """The round view through a slit lamp or an eyepiece: 1 inside, 0 in its black surround."""
    rng, iris = shot.rng, shot.pose.iris
    radius = iris.r * log_uniform(rng, 1.08, 2)
    centre = complex(iris.x, iris.y) + (radius - iris.r) * complex(*rng.uniform(-0.5, 0.5, 2))
    view = np.zeros(shot.size[::-1], np.uint8)
    spot(view, centre, radius, 255)
    return view * np.float32(1 / 255)
