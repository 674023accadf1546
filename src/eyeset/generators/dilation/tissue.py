"""Dilating a Sample."""

from typing import Literal

import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Geometry, fit_geometry
from eyeset.eye.picture import Picture
from eyeset.eye.sample import Sample
from eyeset.networks.labeller import labelled

Interpolation = Literal["bilinear", "nearest"]
Stretch = Literal["linear", "elastic"]

_AGREEING = 0.15  # of the iris radius, between two readings of an eye's circles


def dilate(
    sample: Sample,
    ratio: float,
    interpolation: Interpolation = "bilinear",
    stretch: Stretch = "linear",
) -> Sample:
    """The same eye with its pupil at `ratio` of the iris radius.

    Image, mask and circles change together. Lids, lashes and glints stay where they are.
    A sample with no mask first gets the shipped model's.
    """
    return Tissue(masked(sample)).dilated(ratio, interpolation, stretch)


def masked(sample: Sample) -> Sample:
    """With the shipped model's mask if it has none, unless that belies its given circles."""
    found = labelled(sample)
    if found is sample or found.mask is None or not (given := sample.geometry.ring()):
        return found
    drawn = fit_geometry(found.mask).ring()
    agrees = drawn and np.abs(np.subtract(drawn, given)).max() < _AGREEING * given[1].r
    return found if agrees else sample


class Tissue:
    """What every dilation of one eye has in common."""

    def __init__(self, sample: Sample) -> None:
        from eyeset.generators.dilation.layers import Layers

        ring = sample.geometry.ring()
        if ring is None:
            raise EyesetError(
                f"{sample.id} cannot be dilated: it has no pupil inside a known iris."
            )
        self._sample, self._iris = sample, ring[1]
        self._layers = Layers(sample.raw, sample.bit_depth, sample.mask, sample.regions, *ring)

    def dilated(
        self, ratio: float, interpolation: Interpolation = "bilinear", stretch: Stretch = "linear"
    ) -> Sample:
        if not 0 < ratio < 1:
            raise EyesetError(f"The ratio must lie between 0 and 1, not {ratio}.")
        if interpolation not in ("bilinear", "nearest") or stretch not in ("linear", "elastic"):
            raise EyesetError(
                f"`interpolation` is bilinear or nearest, and `stretch` is linear or elastic; "
                f"not {interpolation} and {stretch}."
            )
        image, mask, pupil = self._layers.redrawn(
            float(ratio), interpolation == "bilinear", stretch == "elastic"
        )
        return self._sample.child(
            f"dilated-{ratio:.4f}",
            "augmented",
            picture=Picture(image),
            labels=self._sample.labels and Picture(mask),
            geometry=Geometry(pupil, self._iris),
        )
