"""Batches of small frames for a network, read straight from a dataset's shards."""

from collections.abc import Iterator

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.eye.picture import grey, resize, resize_labels, rgb, within
from eyeset.eye.regions import possible_labels
from eyeset.eye.sample import Sample
from eyeset.steps.spill import Spill

Frame = tuple[np.ndarray, np.ndarray]  # an image, and each pixel's possible labels

_CACHE_BYTES = 3 << 30


def usual(dataset: Dataset, *columns: str) -> tuple[int, ...]:
    """The most common combination of some integer columns."""
    values, counts = np.unique([dataset.column(c) for c in columns], axis=1, return_counts=True)
    return tuple(values[:, counts.argmax()].tolist())


def small_image(sample: Sample, size: tuple[int, int], channels: int | None) -> np.ndarray:
    small = resize(sample.image, size)
    return (rgb if channels == 3 else grey)(small) if channels else small


class Frames:
    """A labelled dataset, with no side longer than `longest`.

    Frames are decoded once, and up to 3 GB of them kept in a temporary file. With no `channels`,
    each keeps its own.
    """

    def __init__(self, dataset: Dataset, longest: int, channels: int | None) -> None:
        self._dataset, self._longest, self._channels = dataset, longest, channels
        self._cached = Spill(len(dataset))

    def __len__(self) -> int:
        return len(self._dataset)

    def __getitem__(self, position: int) -> Frame:
        if position in self._cached:
            image, possible = self._cached[position]
            return image, possible
        frame = self._read(position)
        if self._cached.nbytes < _CACHE_BYTES:
            self._cached[position] = frame
        return frame

    def __iter__(self) -> Iterator[Frame]:
        return map(self.__getitem__, range(len(self)))

    def _read(self, position: int) -> Frame:
        sample = self._dataset[position]
        assert sample.mask is not None
        size = within(sample.size, self._longest)
        possible = possible_labels(resize_labels(sample.mask, size), sample.regions)
        return small_image(sample, size, self._channels), possible
