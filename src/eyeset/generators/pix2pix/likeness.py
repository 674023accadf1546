"""Whether a generated eye is one of the source's: as a picture, or as an iris.

A generator keeps what this takes of its source. A generated dataset gets only distances.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import cv2
import numpy as np

from eyeset.eye.code import COLUMNS, ROWS, encode
from eyeset.eye.picture import grey, resize, resize_labels
from eyeset.eye.sample import Sample
from eyeset.eye.strip import Strip, strip_of

_SKETCH, _REACH = (48, 36), (2.4, 1.8)  # its pixels; half its sides, in iris radii
_COPY = 0.75  # the least correlation of two sketches that makes a copy
# A copy's circles may be drawn a few hundredths of the iris's radius from the original's.
_NUDGES = [
    cv2.getRotationMatrix2D((_SKETCH[0] / 2, _SKETCH[1] / 2), 0, scale)
    + np.array([(0, 0, x), (0, 0, y)])
    for scale, x, y in product((0.97, 1, 1.03), *[(-0.4, 0, 0.4)] * 2)
]
_OVERLAP = 2400  # bits: a quarter of the code
_LEAST_VISIBLE = 0.3
_FEWEST_STRANGERS, _MOST_MATES = 10, 200
_LEAST_SPREAD, _LEAST_THRESHOLD = 0.005, 0.15
_FALSE_ALARMS = 1e-3  # the chance that a whole set of nobodies has a match


class Likeness(NamedTuple):
    sketch: np.ndarray  # int8
    codes: np.ndarray | None  # packed: the iris, and its mirror image, since training flips eyes

    @classmethod
    def of(cls, sample: Sample) -> Self:
        from eyeset.eye.hamming import pack

        strip = strip_of(sample, ROWS, COLUMNS)
        if strip is None or strip.valid.mean() < _LEAST_VISIBLE:
            return cls(_sketch(sample), None)
        mirrored = Strip(*(np.roll(plane[:, ::-1], COLUMNS // 2, axis=1) for plane in strip))
        return cls(_sketch(sample), np.stack([pack(encode(each)) for each in (strip, mirrored)]))


def _sketch(sample: Sample) -> np.ndarray:
    """The fine shading about the iris, less the edges that any image of this mask would have."""
    assert sample.mask is not None
    image, mask = grey(sample.image), sample.mask
    if iris := sample.geometry.iris:
        half = np.minimum(np.array(_REACH) * iris.r, sample.size).clip(1)
        shift, size = (
            np.column_stack([np.eye(2), half - 0.5 - iris[:2]]),
            tuple((2 * half).round().astype(int)),
        )
        image, mask = (
            cv2.warpAffine(
                plane, shift, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
            )
            for plane in (image, mask)
        )
    logs = np.log(resize(image, _SKETCH) + np.float32(8))
    edges = cv2.morphologyEx(resize_labels(mask, _SKETCH), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    away = (edges == 0).astype(np.float32)
    around = cv2.GaussianBlur(logs * away, (0, 0), 0.8) / (
        cv2.GaussianBlur(away, (0, 0), 0.8) + 1e-6
    )
    shading = (logs - around) * away
    # Squashed, so that one glint does not outweigh all the rest.
    squashed = np.tanh(shading / (2 * np.abs(shading).mean() + 1e-3))
    return np.rint(127 * cv2.GaussianBlur(squashed, (0, 0), 0.6)).astype(np.int8)


def _unit(sketches: np.ndarray) -> np.ndarray:
    flat = sketches.reshape(len(sketches), -1).astype(np.float32)
    return flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-6)


@dataclass(frozen=True)
class Gallery:
    """The images that a generator was fitted on, and how near to them other images come."""

    sketches: np.ndarray
    codes: np.ndarray
    strangers: np.ndarray  # for each iris of someone unseen, the distance to the nearest code
    mates: np.ndarray  # for some of the codes, the distance to the nearest other of its eye

    @classmethod
    def of(
        cls, seen: Sequence[Likeness], eyes: Sequence[str | None], unseen: Sequence[Likeness]
    ) -> Self:
        """`eyes` names the eye of each of `seen`, where that is known."""
        coded = [
            (each.codes[0], eye)
            for each, eye in zip(seen, eyes, strict=True)
            if each.codes is not None
        ]
        codes = np.array([code for code, _ in coded], np.uint8)
        names, mates = np.array([eye or "" for _, eye in coded]), []
        for at in np.flatnonzero(names != "")[:: len(names) // _MOST_MATES + 1]:
            others = (names == names[at]) & (np.arange(len(names)) != at)
            mates.append(_nearest(codes[at : at + 1], codes[others]))
        found = np.array([_nearest(each.codes, codes) for each in unseen]), np.array(mates)
        return cls(
            np.stack([each.sketch for each in seen]),
            codes,
            *(part[~np.isnan(part)] for part in found),
        )

    def similarity(self, likeness: Likeness) -> float:
        """Its highest correlation with a source image, mirrored or not."""
        sketch = likeness.sketch.astype(np.float32)
        nudged = np.stack([cv2.warpAffine(sketch, nudge, _SKETCH) for nudge in _NUDGES])
        probes = _unit(np.concatenate([nudged, nudged[..., ::-1]]))
        return round(float((self._units @ probes.T).max()), 4)

    @cached_property
    def _units(self) -> np.ndarray:
        return _unit(self.sketches)

    @staticmethod
    def is_copy(similarity: float) -> bool:
        return similarity >= _COPY

    def distance(self, likeness: Likeness) -> float | None:
        """From its iris to the nearest of the source's."""
        nearest = _nearest(likeness.codes, self.codes)
        return None if np.isnan(nearest) else round(nearest, 4)

    def threshold(self, probes: int) -> float:
        """A distance that none of so many strangers should come under.

        A least distance has an exponential tail, whose scale is 0.78 of its deviation.
        """
        middle, high = np.percentile(self.strangers, (50, 84))
        spread = max(1.2 * (high - middle), _LEAST_SPREAD)  # any matches are in the lower half
        return round(float(middle - 0.78 * spread * np.log(probes / _FALSE_ALARMS)), 4)

    def obstacle(self, probes: int) -> str | None:
        """Why a search of these irises would prove nothing, if it would not."""
        if not len(self.codes):
            return "the generator's source has no iris that can be encoded"
        if len(self.strangers) < _FEWEST_STRANGERS:
            return (
                f"the generator's source has under {_FEWEST_STRANGERS} irises in val and test, "
                "to show the match rate of people that it never saw"
            )
        threshold = self.threshold(probes)
        if threshold < _LEAST_THRESHOLD or (len(self.mates) and np.median(self.mates) > threshold):
            return (
                "the irises of the generator's source have too little texture to tell people apart"
            )
        return None


def _nearest(probes: np.ndarray | None, codes: np.ndarray) -> float:
    from eyeset.eye.hamming import distances

    if probes is None or not len(codes):
        return np.nan
    return float(np.fmin.reduce(distances(probes, codes, min_overlap=_OVERLAP), axis=None))
