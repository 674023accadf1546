"""Putting another set's masks in the terms of a generator's source."""

from typing import Any

import cv2
import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import LABELS, NONE, in_order
from eyeset.eye.sample import Sample
from eyeset.generators.masks.shapes import Opening


def iris_share(dataset: Dataset) -> float | None:
    """The median iris radius, as a share of the frame's width."""
    pairs = zip(dataset.column("iris_r"), dataset.column("width"), strict=True)
    shares = [radius / width for radius, width in pairs if radius]
    return float(np.median(shares)) if shares else None


def in_source_terms(sample: Sample, source: dict[str, Any], share: float | None) -> Sample:
    """A generated row for `sample`'s mask, in the frame and regions of the generator's source.

    Another frame is reached by one scale and a shift, so that circles stay circles. The scale
    gives irises their size in the source; `share` is their usual share of this set's width.
    """
    assert sample.mask is not None
    mask, frame, scale, shift = sample.mask, np.array(source["frame"]), 1.0, np.zeros(2)
    if sample.size != tuple(frame):
        zoom = source["iris_share"] / share if source["iris_share"] and share else 1.0
        scale = zoom * frame[0] / sample.size[0]
        anchor = np.array((sample.geometry.iris or np.divide(sample.size, 2))[:2])
        shift = anchor / sample.size * frame - scale * anchor
        move = np.column_stack([scale * np.eye(2), shift])
        mask = cv2.warpAffine(mask, move, source["frame"], flags=cv2.INTER_NEAREST)

    regions = in_order({*sample.regions} & {*source["regions"]})
    outer = [LABELS[region] if region in regions else NONE for region in ("sclera", "iris")]
    relabel = np.array([NONE, *outer, source["pupil_label"]], np.uint8)

    def moved(region: str, circle: Circle | None) -> Circle | None:
        hole = region == "pupil" and "iris" in regions and source["pupil_label"] == NONE
        if circle is None or not (region in regions or hole):
            return None
        return Circle(*(scale * np.array(circle) + [*shift, 0]).round(3).tolist())

    return Sample(
        id=f"{sample.id}~generated",
        picture=Picture(mask),  # until it is painted
        labels=Picture(relabel.take(mask)),
        regions=regions,
        geometry=Geometry(
            moved("pupil", sample.geometry.pupil), moved("iris", sample.geometry.iris)
        ),
        geometry_source=sample.geometry_source,
        split=sample.split or "train",
        origin="generated",
        label_source=sample.label_source,
        parent=sample.id,
        extra={key: sample.extra[key] for key in Opening._fields if key in sample.extra},
    )
