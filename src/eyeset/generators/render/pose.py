"""What changes between captures: where the eye is, where it looks, and how open it is."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eyeset.eye.geometry import Circle
from eyeset.eye.regions import Box
from eyeset.generators.render.anatomy import Anatomy, Lids
from eyeset.generators.render.conditions import Conditions
from eyeset.generators.render.noise import log_uniform

_SWIVEL = 1.8  # from the eyeball's centre to the iris, in iris radii
_GAZES = {"r": 0, "d": math.pi / 2, "l": math.pi, "u": -math.pi / 2}


@dataclass(frozen=True)
class Pose:
    """The eye's own coordinates (u, v) are in iris radii from its middle, u towards the nose.

    Off axis, iris and pupil are ellipses: their circles, shortened to `aspect` along `slant`.
    """

    centre: complex
    roll: float
    nose: int  # 1 if it lies to the right in the image, else -1
    gaze: str
    iris: Circle
    pupil: Circle
    aspect: float
    slant: float
    shape: Lids

    def to_eye(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cos, sin = (f(self.roll) / self.iris.r for f in (math.cos, math.sin))
        x, y = x - self.centre.real, y - self.centre.imag
        return self.nose * (cos * x + sin * y), cos * y - sin * x

    def to_image(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Points as x + iy."""
        return self.centre + self.iris.r * cmath.exp(1j * self.roll) * (self.nose * u + 1j * v)

    def face_on(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Points in iris radii from the iris's centre, with its foreshortening undone."""
        cos, sin = math.cos(self.slant), math.sin(self.slant)
        x, y = (x - self.iris.x) / self.iris.r, (y - self.iris.y) / self.iris.r
        extra = (cos * x + sin * y) * (1 / self.aspect - 1)
        return x + cos * extra, y + sin * extra

    def lids(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The v of the upper and lower lid's edge. Past the corners they cross."""
        shape = self.shape
        along = (u / shape.half_width).clip(-1.4, 1.4)
        arch = 1 - along * along
        arch *= (np.abs(arch) + 0.08) ** (shape.fullness - 1)
        middle = shape.tilt * along + 0.1
        upper = middle - shape.upper * arch * (1 + shape.skews[0] * along)
        return upper, middle + shape.lower * arch * (1 + shape.skews[1] * along)

    def opening_box(self, size: tuple[int, int]) -> Box:
        """The rows and columns that hold everything between the lids."""
        u = np.linspace(-self.shape.half_width, self.shape.half_width, 64)
        edge = np.concatenate([self.to_image(u, v) for v in self.lids(u)])
        rows, columns = (
            slice(*np.clip([int(along.min()) - 2, int(along.max()) + 4], 0, side).tolist())
            for along, side in ((edge.imag, size[1]), (edge.real, size[0]))
        )
        return rows, columns


def draw_pose(
    rng: np.random.Generator,
    anatomy: Anatomy,
    eye: str,
    size: tuple[int, int],
    conditions: Conditions,
) -> Pose:
    """`gaze` is s for straight, or l, r, u or d as the image shows it."""
    low, high = conditions.scale
    # The mean of two draws makes the middle distances the most common.
    radius = min(size) * (log_uniform(rng, low, high) + log_uniform(rng, low, high)) / 2
    if rng.random() < 0.1 * conditions.unruly:  # a close-up
        radius = min(size) * high * rng.uniform(0.7, 1)
    roll = math.radians(conditions.roll * min(max(rng.normal(), -3), 3))
    turn = cmath.exp(1j * roll)

    gaze, look = "s", complex(*rng.normal(0, (0.045, 0.02)))
    if rng.random() < conditions.glancing:
        gaze = str(rng.choice(list("lrud"), p=(0.35, 0.35, 0.15, 0.15)))
        angle = math.radians(rng.uniform(*conditions.glance))
        look = cmath.rect(math.sin(angle), _GAZES[gaze] + rng.normal(0, 0.35))
        look = complex(look.real, 0.6 * look.imag)
    # A camera to one side sees an iris askew that the lids still frame evenly.
    askew = look + conditions.unruly * rng.random() * complex(*rng.normal(0, 0.3, 2))
    askew *= min(1, 0.8 / abs(askew))
    aspect = 1.0 if gaze == "s" and not conditions.unruly else math.sqrt(1 - abs(askew) ** 2)

    iris = _place(rng, size, radius, conditions)
    least, most = conditions.dilation  # in the wild, the widest pupils are rare
    dilation = least + (most - least) * rng.beta(1 + 0.3 * conditions.unruly, 1 + conditions.unruly)
    # The cornea's refraction moves the pupil the way that the eye looks.
    offset = anatomy.iris.pupil_offset + 0.15 * askew * (aspect < 1)
    offset *= min(1, 0.6 * aspect * (1 - dilation) / abs(offset))
    return Pose(
        centre=iris - radius * _SWIVEL * look * turn,
        roll=roll,
        nose=1 if eye == "R" else -1,
        gaze=gaze,
        iris=_circle(iris, radius),
        pupil=_circle(iris + radius * offset * turn, radius * dilation),
        aspect=round(aspect, 4),
        slant=round(cmath.phase(askew * turn) % math.pi, 4),
        shape=_opening(rng, anatomy.lids, look, conditions),
    )


def _place(
    rng: np.random.Generator, size: tuple[int, int], radius: float, conditions: Conditions
) -> complex:
    """The iris's centre."""
    middle = np.array(size) / 2
    if rng.random() < conditions.misses:
        away = float(np.hypot(*middle)) + radius * rng.uniform(3.5, 6)
        return complex(*middle) + cmath.rect(away, rng.uniform(0, math.tau))
    reach = radius * np.array([0.7, 0.5])
    if conditions.unruly:  # anywhere, and at times cut by the frame
        reach = np.maximum(middle - radius * rng.uniform(-0.3, 1.2), 0.1 * radius)
    return complex(*(middle + reach * rng.uniform(-1, 1, 2)))


def _opening(rng: np.random.Generator, rest: Lids, look: complex, conditions: Conditions) -> Lids:
    """The lids as this capture sees them."""
    unruly, drop = conditions.unruly, _SWIVEL * look.imag  # the lids follow the gaze
    bend = unruly * rng.normal(0, 0.22)  # seen from below, both arch upwards
    wide = 1 + unruly * rng.uniform(0.15, 0.8) * (rng.random() < 0.25)
    upper = rest.upper * rng.uniform(0.88 - 0.15 * unruly, 1.1) * wide - 0.8 * drop + bend
    lower = rest.lower * rng.uniform(0.92 - 0.2 * unruly, 1.06) * wide + 0.4 * drop - bend
    if rng.random() < conditions.blinks:
        closing = (upper + lower) * min(rng.uniform(0.15, 0.75) + 0.6 * (rng.random() < 0.12), 1)
        upper, lower = upper - 0.8 * closing, lower - 0.2 * closing
    lean = unruly * rng.normal(0, 0.15)
    skews = [min(max(skew + lean, -0.55), 0.55) for skew in rest.skews]
    shut = upper + lower < 0.25  # unequal skews would leave a sliver open
    return replace(
        rest,
        half_width=rest.half_width * (1 + unruly * rng.uniform(-0.32, 0.12)),
        fullness=rest.fullness * (1 + unruly * rng.uniform(-0.35, 0.15)),
        upper=upper,
        lower=max(lower, -upper),
        skews=(skews[0], skews[0] if shut else skews[1]),
    )


def _circle(centre: complex, radius: float) -> Circle:
    return Circle(*(round(float(value), 3) for value in (centre.real, centre.imag, radius)))
