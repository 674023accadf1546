"""Everything that one capture's painters share."""

from dataclasses import dataclass

import numpy as np

from eyeset.generators.render.anatomy import Anatomy
from eyeset.generators.render.conditions import Conditions
from eyeset.generators.render.noise import planes
from eyeset.generators.render.pose import Pose


@dataclass(frozen=True)
class Shot:
    anatomy: Anatomy
    pose: Pose
    size: tuple[int, int]
    colour: bool
    pigment: float  # share of the iris's pattern that comes from its second layer
    conditions: Conditions
    rng: np.random.Generator

    @property
    def unruly(self) -> float:
        return self.conditions.unruly

    def tone(self, colour: np.ndarray | list[float], infrared: float) -> np.ndarray:
        """A surface's reflectance in this shot's spectrum."""
        return planes(colour if self.colour else [infrared])

    def between(self, usual: float, low: float, high: float) -> float:
        """`usual` in a studio, and anywhere from `low` to `high` in the wild."""
        return usual + self.unruly * (self.rng.uniform(low, high) - usual)

    def happens(self, share: float) -> bool:
        """True for this share of shots in the wild, and never in a studio."""
        return self.rng.random() < self.unruly * share

    def grid(self, per_radius: float) -> tuple[np.ndarray, np.ndarray]:
        """The eye's (u, v) over the frame, at no more than `per_radius` points an iris radius.

        The points lie where `cv2.resize` expects them.
        """
        step = max(self.pose.iris.r / per_radius, 1)
        counts = (max(round(side / step), 4) for side in self.size)
        x, y = (
            (np.arange(count, dtype=np.float32) + 0.5) * (side / count) - 0.5
            for side, count in zip(self.size, counts, strict=True)
        )
        return self.pose.to_eye(x, y[:, None])
