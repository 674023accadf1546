"""Batches of small frames for a network, read straight from a dataset's shards."""

from collections.abc import Iterator

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.eye.picture import grey, resize, resize_labels, rgb
from eyeset.eye.regions import possible_labels
from eyeset.eye.sample import Sample
from eyeset.steps.parallel import parallel_map

Frame = tuple[np.ndarray, np.ndarray]  # an image, and each pixel's possible labels

_CACHE_BYTES = 1 << 30


def usual(dataset: Dataset, *columns: str) -> tuple[int, ...]:
    """The most common combination of some integer columns."""
    values, counts = np.unique([dataset.column(c) for c in columns], axis=1, return_counts=True)
    return tuple(values[:, counts.argmax()].tolist())


def small_image(sample: Sample, size: tuple[int, int], channels: int) -> np.ndarray:
    return (rgb if channels == 3 else grey)(resize(sample.image, size))


class Frames:
    """A labelled dataset at one size. As many frames as fit in 1 GB are decoded only once."""

    def __init__(self, dataset: Dataset, size: tuple[int, int], channels: int) -> None:
        self._dataset, self._size, self._channels = dataset, size, channels
        room = _CACHE_BYTES // (size[0] * size[1] * (channels + 1))
        self._cached = list(parallel_map(self._read, range(min(room, len(dataset))), "reading"))

    def __len__(self) -> int:
        return len(self._dataset)

    def __getitem__(self, position: int) -> Frame:
        return self._cached[position] if position < len(self._cached) else self._read(position)

    def shuffled(self, rng: np.random.Generator) -> Iterator[Frame]:
        """Epoch after epoch, without end."""
        while True:
            yield from map(self.__getitem__, rng.permutation(len(self)).tolist())

    def _read(self, position: int) -> Frame:
        sample = self._dataset[position]
        assert sample.mask is not None
        possible = possible_labels(resize_labels(sample.mask, self._size), sample.regions)
        return small_image(sample, self._size, self._channels), possible
