"""Lashes and the brow. As in most annotated sets, the mask takes no notice of them."""

import cv2
import numpy as np

from eyeset.generators.render.anatomy import Anatomy
from eyeset.generators.render.pose import Pose

_SUBPIXEL_BITS = 4
_ALONG_HAIR = np.linspace(0, 1, 7)


def hair_cover(
    anatomy: Anatomy, pose: Pose, size: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    """How much of each pixel hair hides, from 0 to 1."""
    cover = np.zeros(size[::-1], np.uint8)
    darkness = min(255, round(255 * pose.iris.r / 90))  # a hair is thinner than a small eye's pixel

    def draw(
        u: np.ndarray,
        v: np.ndarray,
        heading: np.ndarray,
        curl: np.ndarray,
        length: float,
        ink: float,
    ) -> None:
        reach = length * rng.uniform(0.5, 1.1, (len(u), 1)) * _ALONG_HAIR
        tips = reach * np.exp(1j * (heading[:, None] + curl[:, None] * _ALONG_HAIR))
        points = pose.to_image(u[:, None] + tips.real, v[:, None] + tips.imag)
        lines = (np.stack([points.real, points.imag], -1) * 2**_SUBPIXEL_BITS).astype(np.int32)
        for part, strength in ((lines, 0.55), (lines[:, :5], 1.0)):
            shade = (darkness * ink * strength,)
            cv2.polylines(cover, list(part.copy()), False, shade, 1, cv2.LINE_AA, _SUBPIXEL_BITS)

    along = rng.uniform(-1.35, 1.1, 700)
    brow = -2.35 + 0.35 * (along + 0.25) ** 2 + rng.normal(0, 0.13, 700)
    draw(
        along * pose.half_width,
        brow,
        rng.normal(3.4 + 0.3 * along, 0.18),
        -0.2 + 0 * along,
        0.45,
        0.7,
    )

    along = rng.uniform(-0.92, 0.7, 45)
    u = along * pose.half_width
    heading = rng.normal(np.pi / 2 - 0.7 * along + 0.2, 0.2)
    draw(u, pose.lids(u)[1] + 0.1, heading, 0.3 * along, 0.5 * anatomy.lash_length, 0.6)

    along = rng.uniform(-0.97, 0.8, 130)
    u = along * pose.half_width
    heading = rng.normal(-np.pi / 2 + 1.2 * along - 0.2, 0.22)
    heading[:14] *= -1  # a few hang over the eye
    draw(u, pose.lids(u)[0] - 0.03, heading, -0.4 * along, anatomy.lash_length, 1.0)
    return cover * np.float32(1 / 255)
