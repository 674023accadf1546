"""A source's rows, read once into the pairs that the networks learn from."""

from typing import NamedTuple, Self

import numpy as np

from eyeset.eye.picture import decode, encode, resize, resize_labels
from eyeset.eye.regions import Box
from eyeset.eye.sample import Sample
from eyeset.generators.pix2pix.condition import Layout
from eyeset.generators.pix2pix.look import Look, enlarged, lit
from eyeset.steps.spill import Spill

Pair = tuple[np.ndarray, np.ndarray]  # a condition, and the uint8 image that goes with it

_CROP = 0.95  # the paper's 608 of 640
_PATCH = 64  # the side of the refiner's crops
_NEAR_THE_EYE = 0.8  # share of those that are taken about it
_LARGEST = 768  # side of the frame that the refiner works in


def canvas_for(frame: tuple[int, int]) -> tuple[int, int]:
    """The size at which the refiner sees a frame."""
    scale = min(_LARGEST / max(frame), 1)
    return max(round(scale * frame[0]), 16), max(round(scale * frame[1]), 16)


class Whole(NamedTuple):
    """A frame a little larger than the generator's square. Its pixels wait on disk."""

    pictures: Spill
    position: int  # among them
    regions: tuple[str, ...]
    look: Look
    spots: np.ndarray

    @classmethod
    def of(
        cls, image: np.ndarray, sample: Sample, size: int, pictures: Spill, position: int
    ) -> Self:
        assert sample.mask is not None
        square = (round(size / _CROP),) * 2
        small, mask = resize(image, square), resize_labels(sample.mask, square)
        look = Look.of(image, sample, small, Layout.of(mask, sample.regions))
        pictures[position] = (np.frombuffer(encode(part), np.uint8) for part in (small, mask))
        return cls(pictures, position, sample.regions, look, look.spots(sample))

    def pair(self, size: int, guided: bool, rng: np.random.Generator) -> Pair:
        image, mask = (decode(png.tobytes()) for png in self.pictures[self.position])
        layout = Layout.of(mask, self.regions)
        guide = lit(self.look.painted(layout), self.spots, layout) if guided else None
        box = _square(rng.integers(0, len(image) - size + 1, 2), size)
        return _either_way(layout.condition(guide, rng, box), image[box], rng)


class Detail(NamedTuple):
    """A frame at the refiner's size, beside what the generator's square can hold of it."""

    image: np.ndarray
    layout: Layout
    guide: np.ndarray
    eye: np.ndarray  # the rows and columns of some of its labelled pixels

    @classmethod
    def of(
        cls,
        image: np.ndarray,
        sample: Sample,
        spots: np.ndarray,
        size: int,
        canvas: tuple[int, int],
    ) -> Self:
        assert sample.mask is not None
        layout = Layout.of(resize_labels(sample.mask, canvas), sample.regions)
        guide = lit(enlarged(resize(image, (size, size)), canvas), spots, layout).astype(np.uint8)
        return cls(resize(image, canvas), layout, guide, 8 * np.argwhere(layout.mask[::8, ::8]))

    def pair(self, rng: np.random.Generator) -> Pair:
        shape = np.array(self.image.shape[:2])
        side, centre = min(_PATCH, *shape), rng.random(2) * shape
        if len(self.eye) and rng.random() < _NEAR_THE_EYE:
            centre = rng.choice(self.eye) + rng.normal(0, 0.7 * side, 2)
        box = _square(np.clip(centre - side / 2, 0, shape - side).astype(int), side)
        return _either_way(self.layout.condition(self.guide, rng, box), self.image[box], rng)


def _square(corner: np.ndarray, side: int) -> Box:
    return slice(corner[0], corner[0] + side), slice(corner[1], corner[1] + side)


def _either_way(condition: np.ndarray, image: np.ndarray, rng: np.random.Generator) -> Pair:
    return (condition[:, ::-1], image[:, ::-1]) if rng.random() < 0.5 else (condition, image)
