"""A label map as its three regions."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from eyeset.curation.anatomy.region import Region, Window, regions_of
from eyeset.eye.regions import LABELS, REGIONS


class Drawing:
    def __init__(self, sclera: Region, iris: Region, pupil: Region) -> None:
        self.sclera, self.iris, self.pupil = sclera, iris, pupil
        self.labelled = pupil | iris | sclera
        self.drawn = [name for name, region in zip(REGIONS, self, strict=True) if region]

    @classmethod
    def of(cls, mask: np.ndarray) -> Self:
        return cls(*regions_of(mask))

    def __iter__(self) -> Iterator[Region]:
        return iter((self.sclera, self.iris, self.pupil))

    def labels_in(self, region: Region) -> list[int]:
        return [label for label, own in zip(LABELS.values(), self, strict=True) if region & own]

    def mask(self, window: Window) -> np.ndarray:
        canvas = np.zeros((window.height, window.width), np.uint8)
        for label, region in zip(LABELS.values(), self, strict=True):
            region.paint(canvas, window, label)
        return canvas

    def changes_from(self, before: "Drawing") -> tuple[int, int, int]:
        """The pixels that were cleared, relabelled and filled."""
        gained = sum((new - old).area for new, old in zip(self, before, strict=True))
        filled = (self.labelled - before.labelled).area
        return (before.labelled - self.labelled).area, gained - filled, filled


def frame_of(mask: np.ndarray) -> Window:
    return Window(0, 0, mask.shape[1], mask.shape[0])
