"""Small pictures of findings, within a budget of bytes."""

import numpy as np

from eyeset.curation.audit.findings import Finding
from eyeset.curation.audit.measure import Survey
from eyeset.datasets.contact_sheet import overlay, thumbnail_of
from eyeset.eye.picture import encode
from eyeset.eye.sample import Sample
from eyeset.steps.page import data_url

_SIDE, _QUALITY = 224, 75
_BUDGET = 5_000_000


def thumbnail(sample: Sample) -> np.ndarray:
    return thumbnail_of(sample, (_SIDE, _SIDE))


class Thumbnails:
    def __init__(self, survey: Survey, wanted: bool) -> None:
        self.used = 0
        self._budget = _BUDGET if wanted else 0
        self._sides = survey.sides()
        self._positions = [
            {
                n: row
                for row, n in enumerate(side.dataset.column("id"))
                if row not in side.unreadable
            }
            for side in self._sides
        ]

    def of(self, finding: Finding) -> list[tuple[str, str]]:
        """Captions and data URLs: two rows side by side, or one row plain and under its mask."""
        if self.used >= self._budget or not (sample := self._sample(finding.id, False)):
            return []
        plain = thumbnail(sample)
        if other := self._sample(finding.evidence.other_id, finding.evidence.against):
            pictures = [
                (sample.id, overlay(sample, plain)),
                (other.id, overlay(other, thumbnail(other))),
            ]
        elif sample.labels or sample.geometry.iris:
            pictures = [(sample.id, plain), ("its labels", overlay(sample, plain))]
        else:
            pictures = [(sample.id, plain)]
        return [(caption, self._data_url(pixels)) for caption, pixels in pictures]

    def _sample(self, name: str | None, against: bool) -> Sample | None:
        row = self._positions[against].get(name)
        return None if row is None else self._sides[against].dataset[row]

    def _data_url(self, pixels: np.ndarray) -> str:
        url = data_url(encode(pixels, _QUALITY))
        self.used += len(url)
        return url
