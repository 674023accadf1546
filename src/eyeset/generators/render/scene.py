"""Painting one capture, layer on layer."""

import numpy as np

from eyeset.generators.render.eyeball import eyeball
from eyeset.generators.render.glasses import put_on_glasses
from eyeset.generators.render.hair import hair_cover
from eyeset.generators.render.noise import bump, clouds, ramp
from eyeset.generators.render.reflections import reflections
from eyeset.generators.render.shot import Shot
from eyeset.generators.render.skin import lighting, skin
from eyeset.generators.render.surroundings import add_surroundings, field_stop
from eyeset.steps.heap import keep_freed_frames


def paint(shot: Shot, glasses: bool) -> tuple[np.ndarray, np.ndarray]:
    """The light from the scene (float32, channels first, 1 at white) and its label map."""
    keep_freed_frames()
    scene, light = skin(shot), lighting(shot)
    scene *= light
    mask = _paint_opening(shot, scene, light)
    shade = shot.anatomy.hair.shade * shot.anatomy.skin_tone[0] * shot.between(1, 0.5, 2)
    hair = shot.tone([1, 0.8, 0.6], 1) * min(shade, 0.55)
    cover = hair_cover(shot)
    hairy = np.flatnonzero(cover > 0)  # a small share of the frame
    for plane, lit, tone in zip(scene, light, hair.flat, strict=True):
        behind = plane.take(hairy)
        plane.put(hairy, behind + cover.take(hairy) * (tone * lit.take(hairy) - behind) * 0.92)
    if shot.happens(0.15):  # a flash catches some of the hairs
        scene += cover * ramp(clouds(shot.rng, shot.size, 30), 0.3, 1.5) * shot.rng.uniform(0.2, 1)
    if shot.happens(0.6 if mask.any() else 0.95):
        add_surroundings(shot, scene)
    if glasses:
        put_on_glasses(shot, scene)
    if shot.happens(0.2 * (shot.pose.iris.r > 0.25 * min(shot.size))):
        view = field_stop(shot)
        scene *= view
        mask *= view > 0.5
    return np.maximum(scene, 1e-4, out=scene), mask


def _paint_opening(shot: Shot, scene: np.ndarray, light: np.ndarray) -> np.ndarray:
    pose, mask = shot.pose, np.zeros(scene.shape[1:], np.uint8)
    box = pose.opening_box(shot.size)
    if not mask[box].size:
        return mask
    y, x = (np.arange(side.start, side.stop, dtype=np.float32) for side in box)
    u, v = pose.to_eye(x, y[:, None])
    upper, lower = pose.lids(u)
    inside = np.minimum(np.minimum(v - upper, lower - v), pose.shape.half_width - np.abs(u))
    ball, labels = eyeball(shot, x, y[:, None], u, v)
    overhang = shot.between(0.45, 0.05, 0.8) * bump(v - upper, shot.between(0.22, 0.08, 0.55))
    ball *= (1 - overhang) * (1 - shot.between(0.15, 0, 0.45) * bump(lower - v, 0.07))
    if shot.colour and shot.conditions.hood:
        hood = shot.conditions.hood * shot.rng.uniform(0.1, 1)
        ball *= 1 - 0.88 * ramp(v - upper, 1.4 * hood, 0.6 * hood)
    ball *= light[:, *box]
    ball += reflections(shot, complex(x[0], y[0]), labels.shape)
    shut = pose.shape.upper + pose.shape.lower <= 0
    showing = (inside * pose.iris.r + 0.5).clip(0, 1) * (not shut)
    scene[:, *box] += showing * (ball - scene[:, *box])
    mask[box] = labels * (showing > 0.5)
    return mask
