"""One eye, with everything that is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import cv2
import numpy as np

from eyeset.eye.geometry import Geometry, fit_geometry
from eyeset.eye.picture import Picture

Origin = Literal["real", "rendered", "generated", "augmented", "hallucinated"]


@dataclass(frozen=True, eq=False)
class Sample:
    """Its fields are the index columns of the same names; `extra` holds any others."""

    id: str
    picture: Picture = field(repr=False)
    labels: Picture | None = field(default=None, repr=False)
    regions: tuple[str, ...] = ()
    geometry: Geometry = field(default_factory=Geometry)
    geometry_source: str | None = None
    source: str | None = None
    population: str | None = None
    subject: str | None = None
    eye: str | None = None
    group: str | None = None
    sensor: str | None = None
    session: str | None = None
    split: str | None = None
    origin: Origin = "real"
    label_source: str | None = None
    parent: str | None = None
    bit_depth: int = 8
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def raw(self) -> np.ndarray:
        """The image at its full bit depth."""
        return self.picture.pixels

    @property
    def image(self) -> np.ndarray:
        """Upright uint8, HxW or HxWx3 RGB."""
        if self.raw.dtype == np.uint8:
            return self.raw
        return cv2.convertScaleAbs(self.raw, alpha=255 / (2**self.bit_depth - 1))

    @property
    def mask(self) -> np.ndarray | None:
        """uint8 HxW: 1 sclera, 2 iris, 3 pupil, 0 none of `regions`."""
        return self.labels.pixels if self.labels else None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.picture.shape[1], self.picture.shape[0]

    def child(self, suffix: str, origin: Origin, **changes: Any) -> Self:
        """A sample made from this one. It inherits identity and split, so it cannot leak."""
        return replace(self, id=f"{self.id}~{suffix}", parent=self.id, origin=origin, **changes)

    def with_mask(self, mask: np.ndarray) -> Self:
        """This eye under another mask. Circles that came from the old mask follow it."""
        if self.geometry_source not in (None, "mask"):
            return replace(self, labels=Picture(mask))
        return replace(
            self, labels=Picture(mask), geometry=fit_geometry(mask), geometry_source="mask"
        )

    def noting(self, **columns: Any) -> Self:
        """This sample with more index columns."""
        return replace(self, extra={**self.extra, **columns})

    def packed(self) -> Self:
        """This sample with its pictures encoded, and without the memory that their arrays take."""
        labels = self.labels.packed() if self.labels else None
        return replace(self, picture=self.picture.packed(), labels=labels)
