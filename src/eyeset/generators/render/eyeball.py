"""What shows between the lids. Image and labels come from the same shapes."""

import math

import cv2
import numpy as np

from eyeset.eye.geometry import Circle, ring_depth
from eyeset.eye.regions import SCLERA
from eyeset.generators.render.noise import bump, log_uniform, lookup, planes, ramp, tile
from eyeset.generators.render.shot import Shot

_UNIT = Circle(0, 0, 1)


def eyeball(
    shot: Shot, x: np.ndarray, y: np.ndarray, u: np.ndarray, v: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Reflectance and labels at these points, which are given in both coordinates."""
    pose = shot.pose
    x, y = pose.face_on(x, y)
    pupil = Circle(*pose.face_on(pose.pupil.x, pose.pupil.y), pose.pupil.r / pose.iris.r)
    from_iris = cv2.magnitude(x, y) - 1
    from_pupil = cv2.magnitude(x - pupil.x, y - pupil.y) - pupil.r
    labels = SCLERA + (from_iris <= 0).view(np.uint8) + (from_pupil <= 0).view(np.uint8)

    pixel = 0.7 / pose.iris.r
    limbus = max(shot.anatomy.iris.limbus * shot.between(1, 0.4, 1.7), pixel)
    ball = _sclera(shot, u, v, from_iris)
    iris = _iris(shot, x, y, pupil)
    # However the light falls, an iris is darker at its edge than the sclera beside it.
    edge = ramp(from_iris, -0.35, -0.05)
    iris -= edge * np.maximum(
        iris - shot.between(0.75, 0.4 if shot.colour else 0.55, 0.82) * ball, 0
    )
    outward = -0.15 if shot.colour else 0.12  # infrared carries the iris's shade further
    ball += ramp(from_iris - outward * limbus, limbus, -limbus) * (iris - ball)
    ball += ramp(from_pupil, pixel, -pixel) * (_pupil(shot, iris) - ball)
    return ball, labels


def _sclera(shot: Shot, u: np.ndarray, v: np.ndarray, from_iris: np.ndarray) -> np.ndarray:
    anatomy, lids = shot.anatomy, shot.pose.shape
    across, down = u / 10 + anatomy.place[1], v / 10 + anatomy.place[0]
    # Vessels wander where a smooth field crosses zero, and thin out towards the iris.
    vessels = bump(lookup(tile(6, 13), across, down), max(0.07, 3 / shot.pose.iris.r))
    vessels *= ramp(lookup(tile(9, 12), across, down), -0.4, 1.2) * ramp(from_iris, 0, 0.7)
    along = u / lids.half_width
    corners = along * along
    blood = anatomy.bloodshot * (min(1, shot.pose.iris.r / 40) * vessels + 0.4 * corners * corners)
    blood += 0.8 * ramp(along, lids.caruncle - 0.06, lids.caruncle + 0.08)
    brightness = (0.55 + 0.38 * anatomy.skin_tone[0]) * shot.between(1, 0.55, 1.3)
    # In infrared a sclera can be darker than skin, and hardly brighter than the iris.
    white = shot.tone(
        brightness * np.exp(shot.rng.normal((0, -0.03, -0.05), 0.015 + 0.03 * shot.unruly)),
        shot.between(0.8, 0.33, 0.95),
    )
    turning_away = 1 - shot.between(0.28, 0.05, 0.6) * np.minimum(corners, 1)
    turning_away *= np.exp(shot.between(0, -0.6, 0.6) * shot.rng.random() * along.clip(-1, 1))
    # The limbus goes on shading the sclera for some way.
    shading = shot.between(0.06, 0, 0.15 if shot.colour else 0.28)
    turning_away *= 1 - shading * bump(from_iris, shot.between(0.2, 0.08, 0.3))
    return white * (1 - shot.tone([0.2, 0.55, 0.53], 0.2) * blood) * turning_away


def _iris(shot: Shot, x: np.ndarray, y: np.ndarray, pupil: Circle) -> np.ndarray:
    iris, pose = shot.anatomy.iris, shot.pose
    depth = ring_depth(x, y, pupil, _UNIT).clip(0, 1)
    angle = np.arctan2(y - pupil.y * (1 - depth), x - pupil.x * (1 - depth)) - pose.roll
    share = shot.pigment
    layers = ((1 - share) * iris.stroma + share * iris.pigment) / math.hypot(1 - share, share)
    for coarse in (40, 20):  # a small iris would alias the fibres
        if pose.iris.r < coarse:
            layers = cv2.resize(layers, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    pattern = lookup(layers, angle / math.tau, depth * (1 - 1 / len(layers)))
    pattern *= max(shot.between(1, -0.4, 1.7), 0.1)
    # The cornea gathers light on the side away from the lamp.
    pattern += shot.between(0.03, 0, 0.45) * np.cos(angle + shot.rng.normal(-1.6, 1.5)) * depth

    ring = iris.limbal_ring * (1 if shot.colour else 0.6) * shot.between(1, 0, 1.4)
    rims = 1 - ring * ramp(depth, shot.between(0.78, 0.5, 0.85), 0.97)
    rims *= 1 - 0.45 * bump(depth, 0.04)
    tone = shot.tone(
        iris.tone * shot.between(1, 0.45, 1.15), iris.infrared * shot.between(1, 0.4, 1.15)
    )
    warmth = 1 + iris.centre_tint * shot.tone([0.3, 0, -0.4], 0.1) * bump(depth, 0.38)
    tissue = tone * warmth * (np.exp(pattern) * rims)
    if shot.happens(0.12 * shot.colour):  # the cornea's rim scatters a bluish haze
        haze = shot.rng.uniform(0.03, 0.14) * ramp(depth, shot.rng.uniform(0.4, 0.85), 1)
        tissue += planes([0.75, 0.9, 1.2]) * haze
    return tissue


def _pupil(shot: Shot, iris: np.ndarray) -> np.ndarray:
    if shot.happens(0.13 if shot.colour else 0.06):  # a lamp beside the lens lights the retina
        green = shot.rng.uniform(0.3, 0.9)
        return shot.tone([1, green, 0.85 * green], 1.4) * log_uniform(shot.rng, 0.18, 0.85)
    level = min(shot.between(0.04, 0.01, 0.11), 0.75 * float(iris.mean()))
    return shot.tone([level, level, 1.15 * level], level)
