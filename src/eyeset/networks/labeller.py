"""Masks for samples that have none. Torch is imported only once one is needed."""

from dataclasses import replace
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import known_regions
from eyeset.eye.sample import Sample

if TYPE_CHECKING:
    from eyeset.networks.segmenter import Segmenter

CONFIDENCE = "label_confidence"
_LEAST_CONFIDENCE = 0.4  # below it, what the model found is more often not an eye

_loading = Lock()


def labelled(sample: Sample) -> Sample:
    """`sample` if it has a mask, and otherwise as the shipped model labels it."""
    if sample.labels:
        return sample
    with _loading:
        segmenter = _shipped()
    return relabelled(sample, segmenter)


def relabelled(sample: Sample, segmenter: "Segmenter") -> Sample:
    """`sample` with this model's mask and confidence. With no eye in it, no mask and 0.

    Circles that did not come from a mask are kept, and one that is missing is filled in.
    """
    found = segmenter.segment(sample.image)
    given = sample.geometry if sample.geometry_source != "mask" else Geometry()
    source = sample.geometry_source if given.pupil or given.iris else None
    if found.confidence < _LEAST_CONFIDENCE or not found.mask.any():
        bare = replace(sample, labels=None, regions=(), label_source=None)
        return replace(bare, geometry=given, geometry_source=source).noting(**{CONFIDENCE: 0.0})
    return replace(
        sample,
        labels=Picture(found.mask),
        regions=known_regions(found.mask, segmenter.design.regions),
        geometry=Geometry(given.pupil or found.geometry.pupil, given.iris or found.geometry.iris),
        geometry_source=source or "mask",
        label_source="model",
    ).noting(**{CONFIDENCE: found.confidence})


@cache
def _shipped() -> "Segmenter":
    from eyeset.networks.segmenter import Segmenter

    return Segmenter.shipped()
