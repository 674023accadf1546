"""Lashes and the brow. As in most annotated sets, the mask takes no notice of them."""

import cv2
import numpy as np

from eyeset.generators.render.shot import Shot
from eyeset.generators.render.strokes import lines

_ALONG_HAIR = np.linspace(0, 1, 6)


def hair_cover(shot: Shot) -> np.ndarray:
    """How much of each pixel hair hides, from 0 to 1."""
    rng, pose, hair = shot.rng, shot.pose, shot.anatomy.hair
    cover = np.zeros(shot.size[::-1], np.uint8)
    width = hair.thickness * pose.iris.r * shot.between(1, 0.7, 2.2)
    half_width = pose.shape.half_width

    def grow(roots: np.ndarray, heading: np.ndarray, curl: np.ndarray, length: float) -> None:
        reach = length * rng.uniform(0.4, 1.1, (len(roots), 1)) * _ALONG_HAIR
        tips = roots[:, None] + reach * np.exp(1j * (heading + curl * _ALONG_HAIR[:, None]).T)
        curves = pose.to_image(tips.real, tips.imag)
        seen = (curves.real > 0) & (curves.real < shot.size[0])
        curves = curves[(seen & (curves.imag > 0) & (curves.imag < shot.size[1])).any(axis=1)]
        lines(cover, curves[:, 3:], 0.55 * width)
        lines(cover, curves[:, :4], width)

    along = rng.uniform(-1.35, 1.1, hair.brow_hairs)
    v = 0.35 * (along + 0.25) ** 2 - hair.brow_height + rng.normal(0, 0.16, len(along))
    grow(along * half_width + 1j * v, rng.normal(3.4 + 0.3 * along, 0.2), 0 * along - 0.2, 0.6)

    along = rng.uniform(-0.92, 0.7, hair.lashes // 4)
    u = along * half_width
    heading = rng.normal(np.pi / 2 - 0.7 * along + 0.2, 0.2)
    grow(u + 1j * (pose.lids(u)[1] + 0.13), heading, 0.3 * along, 0.55 * hair.length)

    # Upper lashes gather in tufts, and point down as the lid closes.
    along = rng.uniform(-1, 0.8, hair.lashes)
    tuft = np.round(along * 9 + rng.normal(0, 0.2, len(along))) / 9
    sweep = shot.between(-0.2, -0.8, 0.4) + rng.normal(0, 0.18, len(along))
    heading = -np.pi / 2 + 1.1 * along + sweep + shot.between(2, 0, 7) * (tuft - along)
    lowered = 1 - pose.shape.upper / shot.anatomy.lids.upper
    hanging = rng.random(len(along)) < hair.droop * shot.between(0.6, 0, 2) + lowered - 0.2
    heading = np.where(hanging, -heading, heading)
    u, length = along * half_width, hair.length * shot.between(1, 0.6, 1.6)
    roots = u + 1j * (pose.lids(u)[0] - shot.between(0.04, 0.02, 0.16) - 0.05 * rng.random(len(u)))
    grow(roots, heading, np.where(hanging, -0.5, 0.5) * (along - 0.3), length)

    if shot.happens(0.08):  # a fringe
        count = int(rng.integers(3, 60))
        roots = rng.normal(rng.normal(0, 2.5), 0.8, count) - 4.5j
        heading = rng.normal(rng.normal(np.pi / 2, 0.4), 0.1, count)
        grow(roots, heading, rng.normal(0, 0.25, count), 6)
    hidden = cover * np.float32(1 / 255)
    if shot.happens(0.4):  # lashes stand nearer than the plane of focus
        return cv2.GaussianBlur(hidden, (0, 0), max(pose.iris.r * rng.uniform(0.005, 0.035), 0.3))
    return hidden
