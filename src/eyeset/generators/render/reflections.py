"""Lamps and windows, mirrored in the cornea and the tear film."""

import cmath
import math

import cv2
import numpy as np

from eyeset.generators.render.noise import clouds, log_uniform, ramp
from eyeset.generators.render.shot import Shot
from eyeset.generators.render.strokes import patch, spot


def reflections(shot: Shot, corner: complex, shape: tuple[int, ...]) -> np.ndarray:
    """The light added to a box of this shape, whose top left pixel is `corner`."""
    rng, pose = shot.rng, shot.pose
    radius, centre = pose.iris.r, complex(pose.iris.x, pose.iris.y) - corner
    # A glint stays near the eye's axis while the iris turns away beneath it.
    middle = centre + 0.35 * (pose.centre - corner - centre)
    middle += radius * complex(*rng.normal(0, shot.between(0.14, 0.05, 0.4), 2))
    lamps = np.zeros(shape, np.uint8)
    size = radius * (log_uniform(rng, 0.02, 0.11) if shot.unruly else rng.uniform(0.035, 0.07))
    count = int(rng.choice([0, 1, 1, 1, 2, 2, 4, 6, 8] if shot.unruly else [1, 2]))
    spread = max(2 * size, radius * shot.between(0, 0, 0.6) * rng.random()) * (count > 1)
    for lamp in range(count):
        at = middle + cmath.rect(spread, math.tau * lamp / count)
        spot(lamps, at, size * (1 if count < 3 else 0.6), 255)
    if shot.happens(0.6):
        u = pose.shape.half_width * rng.uniform(-0.95, 0.95, rng.integers(1, 9))
        upper, lower = pose.lids(u)
        v = lower + (upper - lower) * rng.choice([0.02, 0.02, 0.98, rng.random()], len(u))
        for at in pose.to_image(u, v) - corner:
            spot(lamps, at, radius * log_uniform(rng, 0.01, 0.06), int(rng.integers(60, 256)))
    sharp = lamps * np.float32(shot.between(1.3, 0.4, 2.5) / 255)
    light: np.ndarray = cv2.GaussianBlur(sharp, (0, 0), max(0.012 * radius, 0.3))
    if shot.happens(0.15):  # a flash blooms
        at = centre + cmath.rect(radius * rng.uniform(0, 1.4), rng.uniform(0, math.tau))
        y, x = np.ogrid[: shape[0], : shape[1]]
        reach = ((x - at.real) ** 2 + (y - at.imag) ** 2) / (radius * rng.uniform(0.06, 0.3)) ** 2
        light += rng.uniform(0.4, 1.5) / (1 + reach.astype(np.float32))
    glow = shot.tone(np.exp(rng.normal(0, 0.12 * shot.unruly, 3)), 1) * light
    if shot.happens(0.45 if shot.colour else 0.15):
        glow += shot.tone([0.85, 0.95, 1.15], 1) * _room(shot, centre, shape)
    return glow


def _room(shot: Shot, centre: complex, shape: tuple[int, ...]) -> np.ndarray:
    """A window, a screen or the sky, over part of the cornea."""
    rng, radius = shot.rng, shot.pose.iris.r
    cornea, window = np.zeros((2, *shape), np.uint8)
    spot(cornea, centre, 0.92 * radius * shot.pose.aspect, 255)
    half = radius * rng.uniform(0.08, 0.6, 2)
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    outline = (half[0] * corners.real + 1j * half[1] * corners.imag) * cmath.rect(1, rng.normal())
    outline += centre + radius * complex(*rng.normal((0, -0.2), 0.35))
    patch(window, outline)
    patchy = ramp(clouds(rng, (shape[1], shape[0]), 12), -1.5, 0.5)
    light = np.minimum(cornea, window) * patchy * np.float32(log_uniform(rng, 0.05, 0.6) / 255)
    return cv2.GaussianBlur(light, (0, 0), max(radius * rng.uniform(0.01, 0.06), 0.3))
