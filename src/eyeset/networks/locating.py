"""Any sample's iris as a strip: by its own mask, by the shipped model, or by Hough's method."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from eyeset.eye.edges import Photograph
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.hough import between_lids, hough_ring
from eyeset.eye.matcher import LEAST_VISIBLE
from eyeset.eye.regions import IRIS, NONE
from eyeset.eye.sample import Sample
from eyeset.eye.strip import Strip, unwrap
from eyeset.networks.labeller import labelled

Finder = Literal["dataset", "model", "hough"]
Circles = tuple[Circle, Circle]

_PLAIN, _CLEARLY = 0.5, 1.25  # evidence that needs no second opinion; a ratio of evidence


class Located(NamedTuple):
    """`strip` is None where there is a `failure`."""

    strip: Strip | None
    geometry: Geometry = Geometry()
    finder: Finder | None = None
    failure: str | None = None


def located(sample: Sample, rows: int, columns: int, hough: bool = False) -> Located:
    """With `hough`, the sample's own mask and circles are ignored, and so is the model."""
    ring, masked = sample.geometry.ring(), "iris" in sample.regions
    trusted = masked and sample.label_source != "model" and not hough
    if ring and trusted:
        return _checked(
            unwrap(sample.image, sample.mask, *ring, rows, columns), sample.geometry, "dataset"
        )

    photograph = Photograph(sample.image)
    seen = sample if hough or (masked and not trusted) else labelled(replace(sample, labels=None))
    guess = None if hough else seen.geometry.ring()
    if ring and not hough and sample.geometry_source != "mask":
        agreed = True
    else:
        ring, agreed = _best_ring(photograph, guess)
    if ring is None:
        return Located(None, failure="no pupil was found inside an iris")

    finder: Finder = "model" if agreed and seen.labels else "hough"
    if trusted:
        opening = np.asarray(sample.mask) >= IRIS
    elif finder == "model":
        opening = (np.asarray(seen.mask) > NONE) & photograph.lit
    else:
        opening = between_lids(photograph, *ring)
    strip = unwrap(sample.image, opening * np.uint8(IRIS), *ring, rows, columns)
    return _checked(strip, Geometry(*ring), finder)


def stored_strip(sample: Sample) -> Located:
    """The strip that a row of a dataset of strips is."""
    strip = Strip(sample.image.astype(np.float32), np.asarray(sample.mask) == IRIS)
    return _checked(strip, Geometry(), "dataset")


def _best_ring(photograph: Photograph, guess: Circles | None) -> tuple[Circles | None, bool]:
    """The model's circles fitted to the edges and True, unless Hough's fit them clearly better.

    A model outlines an iris to a few pixels, and a code needs better. It can also be quite wrong
    on a kind of picture that it never saw, where the edges are plain enough.
    """
    fitted = photograph.ring_near(*guess) if guess else None
    evidence = fitted.evidence if fitted else 0
    # A close-up's limbus is broad, and a search that ignores the guess settles on it more alike.
    margin = 1 / _CLEARLY if photograph.has_surround else _CLEARLY
    rival = hough_ring(photograph) if evidence < _PLAIN or photograph.has_surround else None
    if rival and not (fitted and rival.evidence < max(margin * evidence, _PLAIN / 3)):
        agreed = guess and np.abs(np.subtract(rival[:2], guess)).max() < 0.15 * rival.iris.r
        return (rival.pupil, rival.iris), bool(agreed)
    return (fitted.pupil, fitted.iris) if fitted and evidence else guess, True


def _checked(strip: Strip, geometry: Geometry, finder: Finder) -> Located:
    if strip.valid.mean() < LEAST_VISIBLE:
        return Located(None, geometry, failure="less than a tenth of its iris is visible")
    if np.ptp(strip.grey[strip.valid]) == 0:
        return Located(None, geometry, failure="its iris is one flat grey")
    return Located(strip, geometry, finder)
