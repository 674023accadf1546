"""What changes between captures: where the eye is, where it looks, and how open it is."""

from dataclasses import dataclass

import numpy as np

from eyeset.eye.geometry import Circle
from eyeset.eye.regions import Box
from eyeset.generators.render.anatomy import Anatomy

_GAZES = {"s": (0.0, 0.0), "l": (-0.6, 0.0), "r": (0.6, 0.0), "u": (0.0, -0.22)}


@dataclass(frozen=True)
class Pose:
    """The eye's own coordinates (u, v) are in iris radii from its middle, u towards the nose."""

    centre: complex
    roll: float
    nose: int  # 1 if it lies to the right in the image, else -1
    gaze: str
    iris: Circle
    pupil: Circle
    half_width: float
    upper: float
    lower: float

    def to_eye(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cos, sin = (np.float32(f(self.roll) / self.iris.r) for f in (np.cos, np.sin))
        x, y = x - np.float32(self.centre.real), y - np.float32(self.centre.imag)
        return self.nose * (cos * x + sin * y), cos * y - sin * x

    def to_image(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Points as x + iy."""
        return self.centre + self.iris.r * np.exp(1j * self.roll) * (self.nose * u + 1j * v)

    def lids(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The v of the upper and lower lid's edge. Past the corners they cross."""
        along = np.clip(u / self.half_width, -1.6, 1.6)
        arch, tilt = 1 - along * along, 0.1 * along + 0.1
        upper = tilt - (self.upper + 0.1) * arch * (1 + 0.1 * along + 0.25 * along * along)
        return upper, tilt + (self.lower - 0.1) * arch * (1 - 0.2 * along)

    def opening_box(self, size: tuple[int, int]) -> Box:
        """The rows and columns that hold everything between the lids."""
        u = np.linspace(-self.half_width, self.half_width, 64)
        edge = np.concatenate([self.to_image(u, v) for v in self.lids(u)])
        rows, columns = (
            slice(max(int(along.min()) - 2, 0), min(int(along.max()) + 4, side))
            for along, side in ((edge.imag, size[1]), (edge.real, size[0]))
        )
        return rows, columns


def draw_pose(
    rng: np.random.Generator,
    anatomy: Anatomy,
    eye: str,
    size: tuple[int, int],
    dilation: tuple[float, float],
    glancing: float,
) -> Pose:
    """A pose at an iris camera's distance. `glancing` is the share of eyes that look away."""
    width, height = size
    radius = min(width / 640, height / 480) * float(np.clip(rng.normal(95, 8), 75, 115))
    centre = complex(width / 2, height / 2) + radius * complex(*rng.uniform(-1, 1, 2) * (0.7, 0.5))
    gaze = str(rng.choice(list("lru"))) if rng.random() < glancing else "s"
    roll = float(np.radians(np.clip(rng.normal(0, 2.2), -5, 5)))
    iris = centre + radius * complex(*(_GAZES[gaze] + rng.normal(0, (0.1, 0.04))))
    pupil = iris + radius * complex(*anatomy.pupil_offset) * np.exp(1j * roll)
    return Pose(
        centre=centre,
        roll=roll,
        nose=1 if eye == "R" else -1,
        gaze=gaze,
        iris=_circle(iris, radius),
        pupil=_circle(pupil, radius * rng.uniform(*dilation)),
        half_width=anatomy.half_width,
        upper=anatomy.upper_lid * rng.uniform(0.85, 1.1) + (0.15 if gaze == "u" else 0),
        lower=anatomy.lower_lid * rng.uniform(0.92, 1.06),
    )


def _circle(centre: complex, radius: float) -> Circle:
    return Circle(*(round(float(value), 3) for value in (centre.real, centre.imag, radius)))
