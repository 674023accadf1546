"""An eye's tones and glints. Told these, a generator need not settle on their average."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from eyeset.eye.picture import grey, resize
from eyeset.eye.regions import IRIS, PUPIL
from eyeset.eye.sample import Sample
from eyeset.generators.pix2pix.condition import Layout

# Zones: the skin in bands, above the eye and below it, and then the three regions.
_BANDS = np.array([0.02, 0.06, 0.11, 0.17, 0.25, 0.35, 0.47, 0.6, 0.75, 0.9, 1.2])
_SKIN_ZONES = 2 * len(_BANDS)
_PLAIN = 10  # grey levels between a pupil and its iris
_GLINTS, _LARGEST_GLINT = 4, 0.2  # the most that are kept; in iris radii


class Look(NamedTuple):
    tones: np.ndarray  # zones x channels
    glints: np.ndarray  # x, y and radius, in iris radii from its centre; 0 where there are fewer

    @classmethod
    def of(cls, image: np.ndarray, sample: Sample, small: np.ndarray, layout: Layout) -> Self:
        """`small` is `image` at the layout's size."""
        band = np.abs(layout.distance[..., None] - _BANDS).argmin(-1)
        skin = band + len(_BANDS) * (layout.y > 0)
        zones = np.where(layout.mask > 0, _SKIN_ZONES - 1 + layout.mask, skin)
        pixels, tones = np.atleast_3d(small), [np.atleast_3d(small).mean((0, 1))]
        for zone in range(_SKIN_ZONES + PUPIL):  # an absent zone takes the tone of the last
            under = pixels[zones == zone]
            average = np.mean if zone < _SKIN_ZONES else np.median
            tones.append(average(under, axis=0) if len(under) else tones[-1])
        return cls(np.array(tones[1:], np.float32), _glints(image, sample))

    def shows_pupil(self) -> bool:
        iris, pupil = self.tones[-2:]
        return bool(np.abs(iris - pupil).max() >= _PLAIN)

    def painted(self, layout: Layout) -> np.ndarray:
        """Each zone in its tone."""
        below = np.clip(0.5 - 2 * layout.upness(), 0, 1)
        planes = []
        for tones in self.tones.T:
            upper, lower = (
                np.interp(layout.distance, _BANDS, half)
                for half in tones[:_SKIN_ZONES].reshape(2, -1)
            )
            regions = tones[_SKIN_ZONES - 1 :].take(layout.mask)
            planes.append(np.where(layout.mask > 0, regions, upper + below * (lower - upper)))
        return cv2.GaussianBlur(np.dstack(planes).astype(np.float32), (0, 0), 0.6)

    def spots(self, sample: Sample) -> np.ndarray:
        """The glints on the iris of `sample`: centres and two radii, as shares of its frame."""
        x, y, radius = sample.geometry.iris or (0, 0, 0)
        return (self.glints[:, [0, 1, 2, 2]] * radius + (x + 0.5, y + 0.5, 0, 0)) / (
            2 * sample.size
        )


def lit(guide: np.ndarray, spots: np.ndarray, layout: Layout) -> np.ndarray:
    """`guide` with white spots, where no lid covers them."""
    height, width = layout.mask.shape
    light = np.zeros((height, width), np.float32)
    for x, y, across, down in (spots[spots[:, 2] > 0] * (width, height, width, height)).tolist():
        top, left = max(int(y - down) - 1, 0), max(int(x - across) - 1, 0)
        near = light[top : max(int(y + down) + 2, 0), left : max(int(x + across) + 2, 0)]
        rows, columns = np.arange(near.shape[0])[:, None], np.arange(near.shape[1])
        radius = np.hypot((columns + left + 0.5 - x) / across, (rows + top + 0.5 - y) / down)
        np.maximum(near, np.clip(0.5 + (1 - radius) * min(across, down), 0, 1), out=near)
    light *= cv2.morphologyEx(layout.mask, cv2.MORPH_CLOSE, np.ones((3, 3))) > 0
    planes = np.atleast_3d(guide)
    return planes + light[..., None] * (255 - planes)


def enlarged(small: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The refiner's guide. The blur hides whether a network or a camera made `small`."""
    return resize(cv2.GaussianBlur(small, (0, 0), 1.0), size)


def _glints(image: np.ndarray, sample: Sample) -> np.ndarray:
    found, iris = np.zeros((_GLINTS, 3), np.float32), sample.geometry.iris
    if iris is None or sample.mask is None or not (cornea := sample.mask >= IRIS).any():
        return found
    greys = grey(image)
    bright = cornea & (greys > 0.3 * np.median(greys[cornea]) + 0.7 * 255)
    _, _, stats, centres = cv2.connectedComponentsWithStats(bright.view(np.uint8))
    radii = np.sqrt(stats[1:, cv2.CC_STAT_AREA] / np.pi)
    spots = (
        np.column_stack([centres[1:] - iris[:2], radii])[np.argsort(-radii, kind="stable")] / iris.r
    )
    spots = spots[spots[:, 2] < _LARGEST_GLINT][:_GLINTS]
    found[: len(spots)] = spots
    return found
