"""What the generator is told about an eye."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA, Box, possible_labels


def _table() -> np.ndarray:
    possible = np.arange(16)[:, None]
    first_inside = np.array([SCLERA, IRIS, PUPIL])
    may_be_inside = possible >> first_inside > 0
    may_be_outside = possible % (1 << first_inside) > 0
    return may_be_inside.astype(np.float32) - may_be_outside


_TABLE = _table()


_STREAKS = (8, 256)  # cells of noise, along the lashes and across them
_LASH_LENGTH = 0.45
_WHOLE = np.s_[:, :]


def mask_planes(possible: np.ndarray) -> np.ndarray:
    """Three planes, for the opening, the iris's disc and the pupil: 1 in, -1 out, 0 unknown."""
    return _TABLE.take(possible, axis=0)


@dataclass(frozen=True)
class Layout:
    """A mask at some size, and where each pixel lies on the face, in half widths of the eye."""

    mask: np.ndarray
    possible: np.ndarray
    distance: np.ndarray  # from the labelled regions
    x: np.ndarray  # of each column, from their centre
    y: np.ndarray  # of each row

    @classmethod
    def of(cls, mask: np.ndarray, regions: tuple[str, ...]) -> Self:
        moments = cv2.moments(mask, binaryImage=True)
        area = max(moments["m00"], 1)
        unit = max(2 * np.sqrt(moments["mu20"] / area), 1)
        outside = cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, 5)
        x, y = (
            ((np.arange(side) - moments[first] / area) / unit).astype(np.float32)
            for side, first in zip(mask.shape[::-1], ("m10", "m01"), strict=True)
        )
        distance = np.minimum(outside / np.float32(unit), 4)
        return cls(mask, possible_labels(mask, regions), distance, x, y[:, None])

    def upness(self, box: Box = _WHOLE) -> np.ndarray:
        """1 straight above the eye's centre, -1 straight below it."""
        x, y = self.x[box[1]], self.y[box[0]]
        return -y / np.sqrt(x * x + y * y + np.float32(0.01))

    def condition(
        self, guide: np.ndarray | None, rng: np.random.Generator, box: Box = _WHOLE
    ) -> np.ndarray:
        """The mask's planes. With a guide (0 to 255), three that place lashes, and then it."""
        planes = mask_planes(self.possible[box])
        if guide is None:
            return planes
        distance, fan = self.distance[box], np.arctan2(np.abs(self.y[box[0]]) + 1, self.x[box[1]])
        noise = rng.standard_normal(_STREAKS, np.float32)
        across, along = (
            fan * np.float32(_STREAKS[1] / np.pi),
            3 * distance + 2 * np.sign(self.y[box[0]]),
        )
        streaks = cv2.remap(noise, across, along, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        near = np.exp(-((distance / _LASH_LENGTH) ** 2)) * (distance > 0)
        specks = rng.standard_normal(distance.shape, np.float32)
        helpers = (
            2 * np.exp(-4 * distance) - 1,
            self.upness(box),
            specks + near * (1.5 * streaks - specks),
        )
        return np.dstack([planes, *helpers, guide[box] / np.float32(127.5) - 1])
