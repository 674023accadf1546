"""Painting one eye. The image and the mask come from the same shapes, so the mask is exact."""

import cv2
import numpy as np

from eyeset.eye.geometry import ring_depth
from eyeset.eye.regions import IRIS, PUPIL, SCLERA
from eyeset.generators.render.anatomy import Anatomy
from eyeset.generators.render.hair import hair_cover
from eyeset.generators.render.noise import bump, lookup, ramp
from eyeset.generators.render.pose import Pose

_SKIN_SAMPLES = 36  # across one iris radius


def paint(
    anatomy: Anatomy,
    pose: Pose,
    size: tuple[int, int],
    colour: bool,
    pigment: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The light from the scene (float32, channels first) and its label map."""
    # Skin and light vary slowly, so they are worked out on a coarser grid than the eyeball.
    step = max(pose.iris.r / _SKIN_SAMPLES, 1)
    u, v = pose.to_eye(*np.meshgrid(*(_samples(side, step) for side in size)))
    slope_u, slope_v = rng.normal(0, 0.035, 2).astype(np.float32)
    lighting = np.clip(1 + slope_u * u + slope_v * v - 0.016 * (u * u + v * v), 0.3, None)
    lighting, skin = (
        cv2.resize(plane, size) for plane in (lighting, _skin_shading(anatomy, pose, u, v))
    )
    scene = _planes(anatomy.skin_tone if colour else 0.5 + 0.25 * anatomy.skin_tone[:1]) * skin

    box = pose.opening_box(size)
    y, x = np.mgrid[box].astype(np.float32)
    u, v = pose.to_eye(x, y)
    upper, lower = pose.lids(u)
    inside = np.minimum(v - upper, lower - v)
    ball, labels = _eyeball(anatomy, pose, x, y, u, v, colour, pigment)
    ball *= 1 - 0.5 * bump(v - upper, 0.22) - 0.15 * bump(lower - v, 0.1)
    ball += _glints(pose, x, y, rng)
    scene[:, *box] += np.clip(inside * pose.iris.r + 0.5, 0, 1) * (ball - scene[:, *box])
    mask = np.zeros(skin.shape, np.uint8)
    mask[box] = labels * (inside > 0)

    scene *= lighting * (1 - 0.85 * hair_cover(anatomy, pose, size, rng))
    return np.maximum(scene, 1e-4, out=scene), mask


def _samples(side: int, step: float) -> np.ndarray:
    """Pixel positions about `step` apart, placed as `cv2.resize` expects them."""
    count = round(side / step)
    return (np.arange(count, dtype=np.float32) + 0.5) * (side / count) - 0.5


def _planes(tone: np.ndarray | list[float]) -> np.ndarray:
    return np.asarray(tone, np.float32)[:, None, None]


def _skin_shading(anatomy: Anatomy, pose: Pose, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    upper, lower = pose.lids(u)
    below_upper, above_lower = v - upper, lower - v
    near_eye = ramp(np.abs(u), pose.half_width + 0.35, pose.half_width - 0.35)
    folds = (
        0.55 * bump(below_upper + 0.03, 0.075)  # the lash line
        + 0.3 * bump(below_upper + anatomy.crease, 0.05)
        + 0.16 * bump(below_upper + anatomy.crease, 0.3)
        - 0.12 * bump(above_lower + 0.04, 0.05)  # the lower lid's wet margin
        + 0.14 * bump(above_lower + 0.14, 0.06)
        + 0.09 * bump(above_lower + 0.62, 0.16)
    )
    socket = 0.22 * bump(u - pose.half_width, 0.7) * bump(v, 1.1)
    pores = 0.03 * lookup(anatomy.skin, u / 7 + 0.5, v / 7 + 0.5)
    return 1 - near_eye * folds - socket + pores


def _eyeball(
    anatomy: Anatomy,
    pose: Pose,
    x: np.ndarray,
    y: np.ndarray,
    u: np.ndarray,
    v: np.ndarray,
    colour: bool,
    pigment: float,
) -> tuple[np.ndarray, np.ndarray]:
    pupil, iris = pose.pupil, pose.iris
    from_pupil = np.hypot(x - pupil.x, y - pupil.y) - pupil.r
    from_iris = np.hypot(x - iris.x, y - iris.y) - iris.r
    labels = np.select([from_pupil <= 0, from_iris <= 0], [PUPIL, IRIS], SCLERA).astype(np.uint8)

    along = u / pose.half_width
    blood = (
        0.5 * lookup(anatomy.vessels, u / 5 + 0.5, v / 5 + 0.5) * ramp(from_iris / iris.r, 0, 0.7)
    )
    blood += 0.85 * ramp(along, 0.78, 0.92) + 0.2 * along**4  # the caruncle, and both corners
    white, absorbed = ([0.92, 0.89, 0.86], [0.2, 0.6, 0.58]) if colour else ([0.8], [0.22])
    ball = _planes(white) * (1 - _planes(absorbed) * blood) * (1 - 0.28 * along * along)

    depth = np.clip(ring_depth(x, y, pupil, iris), 0, 1)
    angle = np.arctan2(
        y - pupil.y - depth * (iris.y - pupil.y), x - pupil.x - depth * (iris.x - pupil.x)
    )
    layers = np.float32(1 - pigment) * anatomy.stroma + np.float32(pigment) * anatomy.pigment
    pattern = lookup(layers, (angle - pose.roll) / (2 * np.pi), 0.98 * depth)
    pattern /= np.hypot(1 - pigment, pigment)
    rims = (1 - 0.4 * ramp(depth, 0.8, 1.0)) * (1 - 0.45 * bump(depth, 0.04))
    tone = _planes(anatomy.iris_tone if colour else [anatomy.iris_infrared])
    warmth = 1 + _planes([0.3, 0.0, -0.35] if colour else [0.0]) * bump(depth, 0.35)
    ball += ramp(from_iris / iris.r, 0.04, -0.04) * (tone * warmth * np.exp(pattern) * rims - ball)
    ball += np.clip(0.5 - from_pupil, 0, 1) * (0.04 - ball)
    return ball, labels


def _glints(pose: Pose, x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One or two lamps, mirrored in the cornea."""
    iris = pose.iris
    middle = np.array([iris.x, iris.y]) + iris.r * rng.normal(0, 0.14, 2)
    radius = iris.r * rng.uniform(0.035, 0.07)
    light = np.zeros_like(x)
    for offset in (0.0,) if rng.random() < 0.5 else (-2.0, 2.0):
        distance = cv2.magnitude(x - float(middle[0] + offset * radius), y - float(middle[1]))
        light += 1.3 * ramp(distance, 1.25 * radius, 0.75 * radius)
    return light
