"""One eye's iris, taken apart from what lies in front of it, and stretched."""

from typing import Literal

import cv2
import numpy as np

from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle, Geometry, fit_geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, NONE, PUPIL, possible_labels
from eyeset.eye.sample import Sample
from eyeset.generators.dilation.ellipse import Ellipse, between, from_circle, mapped, reach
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
    """What every dilation of one eye has in common. Shapes are relative to `corner`."""

    def __init__(self, sample: Sample) -> None:
        from eyeset.generators.dilation.boundaries import boundaries
        from eyeset.generators.dilation.kernel import with_neighbours
        from eyeset.generators.dilation.overlay import lift

        ring = sample.geometry.ring()
        if ring is None:
            raise EyesetError(
                f"{sample.id} cannot be dilated: it has no pupil inside a known iris."
            )
        self.sample, self.circles, regions = sample, ring, sample.regions
        self.mask = (
            np.zeros(sample.size[::-1], np.uint8)
            if sample.mask is None
            else np.ascontiguousarray(sample.mask)
        )
        self.labels = (IRIS if "iris" in regions else NONE, PUPIL if "pupil" in regions else NONE)
        pupil, iris = boundaries(
            self.mask,
            from_circle(*ring[0]),
            from_circle(*ring[1]),
            self.labels,
            "sclera" in regions,
        )
        (centre, size, skew), (width, height) = iris, sample.size
        box = (
            _span(centre.imag, abs(size - skew), height),
            _span(centre.real, abs(size + skew), width),
        )
        self.corner = (box[1].start, box[0].start)
        self.pupil, self.iris = (
            (shape[0] - complex(*self.corner), *shape[1:]) for shape in (pupil, iris)
        )

        self.shows = _shows(self.mask[box], regions, self.labels[0], self.pupil)
        self.white = 255 if sample.raw.dtype == np.uint8 else 2**sample.bit_depth - 1
        bare = np.atleast_3d(sample.raw[box]).transpose(2, 0, 1).copy()
        self.overlay = lift(bare, self.shows, self.pupil, self.iris, self.white)
        self.words = with_neighbours(self.shows[None]), with_neighbours(bare)

    def dilated(
        self, ratio: float, interpolation: Interpolation = "bilinear", stretch: Stretch = "linear"
    ) -> Sample:
        from eyeset.generators.dilation.kernel import warp
        from eyeset.generators.dilation.overlay import lay

        if not 0 < ratio < 1:
            raise EyesetError(f"The ratio must lie between 0 and 1, not {ratio}.")
        if interpolation not in ("bilinear", "nearest") or stretch not in ("linear", "elastic"):
            raise EyesetError(
                f"`interpolation` is bilinear or nearest, and `stretch` is linear or elastic; "
                f"not {interpolation} and {stretch}."
            )
        sample, (pupil, iris) = self.sample, self.circles
        image, mask = sample.raw.copy(), self.mask.copy()
        if abs(ratio * iris.r - pupil.r) > 1e-9:
            pupil, shape = self._resized_pupil(float(ratio))
            pixels, shapes = image.reshape(*mask.shape, -1), (self.pupil, shape, self.iris)
            manner = interpolation == "bilinear", stretch == "elastic"
            warp(pixels, mask, self.corner, self.shows, *self.words, shapes, self.labels, *manner)
            lay(pixels, self.corner, *self.overlay, self.white)
        return sample.child(
            f"dilated-{ratio:.4f}",
            "augmented",
            picture=Picture(image),
            labels=sample.labels and Picture(mask),
            geometry=Geometry(pupil, iris),
        )

    def _resized_pupil(self, ratio: float) -> tuple[Circle, Ellipse]:
        """It keeps its place and shape, but for what would bring it too near the limbus."""
        pupil, iris = self.circles
        centre, middle = complex(*pupil[:2]), complex(*iris[:2])
        scale, was = ratio * iris.r / pupil.r, pupil.r / iris.r
        scaled = mapped(
            ((centre - complex(*self.corner)) * (1 - scale), complex(scale), 0j), self.pupil
        )
        concentric = (self.iris[0], ratio * self.iris[1], ratio * self.iris[2])

        offset = abs(centre - middle) / iris.r
        before = max(reach(self.pupil, self.iris) - was, offset)
        after = max(reach(scaled, self.iris) - ratio, offset, 1e-9)
        given_up = max(1 - max(0.5, before / (1 - was)) * (1 - ratio) / after, 0)
        centre += given_up * (middle - centre)
        return Circle(centre.real, centre.imag, ratio * iris.r), between(
            scaled, concentric, given_up
        )


def _span(centre: float, half: float, side: int) -> slice:
    """Never empty, even for an iris that lies outside its frame."""
    start = min(max(int(centre - half) - 1, 0), side - 1)
    return slice(start, max(int(centre + half) + 3, start + 1))


def _shows(
    mask: np.ndarray, regions: tuple[str, ...], iris_label: int, pupil: Ellipse
) -> np.ndarray:
    """Whether each pixel shows tissue or pupil or is hidden, as far as the mask can tell."""
    from eyeset.generators.dilation.rays import HIDDEN

    if "iris" in regions and "pupil" in regions:
        return (mask - np.uint8(IRIS)) | (mask < IRIS)  # below IRIS it wraps round to HIDDEN
    possible, near_pupil = possible_labels(mask, regions), np.zeros_like(mask)
    centre, radius = pupil[0], 1.2 * (abs(pupil[1]) + abs(pupil[2])) + 2
    cv2.circle(near_pupil, (round(centre.real), round(centre.imag)), round(radius), (1,), -1)
    visible = (possible >> IRIS) & 1 | (possible >> PUPIL) & near_pupil
    return np.where(visible, mask != iris_label, np.uint8(HIDDEN))
