"""The skin about the eye, and the light that falls on the face."""

import math

import cv2
import numpy as np

from eyeset.generators.render.noise import bump, clouds, lookup, planes, ramp, tile
from eyeset.generators.render.shot import Shot


def skin(shot: Shot) -> np.ndarray:
    """Reflectance over the whole frame: folds, pores, freckles, the lids' margins, make-up."""
    anatomy, lids = shot.anatomy, shot.pose.shape
    u, v = shot.grid(36)
    upper, lower = shot.pose.lids(u)
    above, below = upper - v, v - lower
    near_eye = ramp(np.abs(u), lids.half_width + 0.3, lids.half_width - 0.3)
    over, under = near_eye * (above > below), near_eye * (above <= below)
    across, down = u / 14 + anatomy.place[0], v / 14 + anatomy.place[1]
    mottle, pores = lookup(tile(9, 12), across, down), lookup(tile(0.7, 0.9), across, down)

    # The crease stays where it is when the lid comes down.
    crease = above - lids.crease - 0.7 * max(anatomy.lids.upper - lids.upper, 0) * near_eye
    wrinkles = lookup(tile(1.2, 11), across, down - (upper + lower + np.abs(above - below)) / 40)
    margin = shot.between(0.09, 0.03, 0.2)  # the lower lid's wet edge, wide when seen from above
    folds = near_eye * (0.3 * bump(crease, 0.05) + 0.17 * bump(crease + 0.1, 0.3))
    folds += under * (0.1 * bump(below - margin - 0.08, 0.07) + 0.1 * bump(below - 0.7, 0.18))
    folds += 0.035 * wrinkles * bump(np.maximum(above, below) - 0.5, 0.7)
    shade = 1 - lids.folds * folds + 0.022 * mottle + shot.between(0.015, 0.005, 0.05) * pores

    brow = v + anatomy.hair.brow_height + 0.1 - 0.35 * (u / lids.half_width + 0.35) ** 2
    thick = anatomy.hair.brow_hairs / 900 * (1 - anatomy.hair.shade)
    shade *= 1 - thick * bump(brow, 0.35) * bump(u + 0.5, 1.3 * lids.half_width)

    rim = shot.between(0.03, 0, 0.16) * shot.rng.random()  # the upper lid's edge, from below
    lash_line = shot.between(0.55, 0.1, 0.85) * (1 - anatomy.hair.shade)
    shade *= 1 - lash_line * over * bump(above - rim - 0.03, shot.between(0.075, 0.04, 0.2))
    if shot.happens(0.4):  # the shade of lashes and lid, thickest at the outer corner
        reach = shot.rng.uniform(0.15, 0.6)
        outer = bump(u + shot.rng.uniform(0.2, 1.1) * lids.half_width, 0.8 * lids.half_width)
        shade *= 1 - shot.rng.uniform(0.3, 0.8) * outer * bump(above - 0.4 * reach, reach)
    wet = under * bump(below - margin / 2, margin * 0.7)
    shade += shot.between(0.14, -0.1, 0.45) * wet
    if shot.happens(0.5):  # the dark line where lids and eyeball meet
        meeting = near_eye * bump(np.maximum(above, below), shot.rng.uniform(0.03, 0.12))
        shade *= 1 - shot.rng.uniform(0.1, 0.55) * meeting
    if anatomy.liner:
        lined = over * bump(above - rim - anatomy.liner / 2, anatomy.liner)
        shade *= 1 - 0.85 * (lined + under * bump(below - margin, anatomy.liner / 2))

    spots = anatomy.freckles * ramp(lookup(tile(2.5, 2.5), across, down), 1.9, 3)
    flush = 0.03 * mottle + 0.14 * near_eye * bump(np.maximum(above, below), 0.25)
    tone = shot.tone(anatomy.skin_tone, 0.48 + 0.28 * anatomy.skin_tone[0])
    painted = 1 - shot.tone(anatomy.eye_shadow, anatomy.eye_shadow[0])
    reflectance = tone * shade * (1 - shot.tone([0.45, 0.6, 0.65], 0.2) * spots)
    reflectance *= 1 - shot.tone([0, 1, 0.85], 0) * flush - painted * over * bump(above, 0.8)
    if shot.happens(0.35):  # oily skin glistens on the lids
        gloss = near_eye * bump(np.maximum(above, below) - shot.rng.uniform(0, 0.5), 0.3)
        reflectance += shot.rng.uniform(0.1, 0.6) * gloss * ramp(0.6 * pores + mottle, 0.3, 2.5)
    return _enlarged(reflectance, shot.size)


def lighting(shot: Shot) -> np.ndarray:
    """How much light each pixel gets from a lamp and the room, given the face's relief."""
    rng, half_width = shot.rng, shot.pose.shape.half_width
    u, v = shot.grid(6)
    relief = (
        rng.uniform(0.5, 1) * bump(u, 1.9) * bump(v, 1.35)  # the eyeball under its lids
        - rng.uniform(0.3, 1.1) * bump(u - 0.4, 3) * bump(v + 0.3, 2)  # its socket
        + rng.uniform(0.2, 0.9) * bump(v + shot.anatomy.hair.brow_height, 1.1)
        + rng.uniform(1, 2.6) * bump(u - half_width - 2.6 + 0.15 * v, 1.5) * ramp(v, -4, 2)  # nose
        - 0.07 * np.minimum(u + 1, 0) ** 2  # the temple falls away
    )
    down, across = np.gradient(relief)
    spacing = max(math.hypot(u[0, 1] - u[0, 0], v[0, 1] - v[0, 0]), 1e-3)
    lamp = rng.normal(0, 0.12 + 0.5 * shot.unruly, 2).tolist()
    facing = (spacing - lamp[0] * across - lamp[1] * down).clip(0)
    facing /= np.sqrt(spacing**2 + across**2 + down**2) * math.hypot(1, *lamp)
    room = shot.between(0.45, 0.1, 0.7)
    light = (room + (1 - room) * facing) / (room + (1 - room) / math.hypot(1, *lamp))

    size = (u.shape[1], u.shape[0])
    socket = bump(u - rng.normal(0.5, 0.8), 2.8) * bump(v + 0.3, 1.5)
    light *= 1 - shot.between(0.1, -0.15, 0.6) * socket
    light *= np.exp(shot.between(0.04, 0.02, 0.3) * clouds(rng, size, 2))
    if shot.happens(0.3):  # a shadow's edge
        edge = clouds(rng, size, int(rng.integers(2, 5)))
        light *= 1 - rng.uniform(0.2, 0.7) * ramp(edge, 0.3, rng.uniform(0.4, 1.5))
    tint = np.ones((1, 1, 1), np.float32)
    if shot.colour:  # lamp and room differ in colour
        tint = 1 + planes(rng.normal(0, 0.01 + 0.1 * shot.unruly, 3)) * (light.clip(0, 1.5) - 1)
    return _enlarged(light * tint, shot.size, cv2.INTER_CUBIC)


def _enlarged(image: np.ndarray, size: tuple[int, int], how: int = cv2.INTER_LINEAR) -> np.ndarray:
    single = np.asarray(image, np.float32)
    large = np.empty((len(single), *size[::-1]), np.float32)
    for plane, out in zip(single, large, strict=True):
        cv2.resize(plane, size, out, interpolation=how)
    return large
