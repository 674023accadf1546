"""Rows that show the same photograph, here or in the dataset that is searched."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import cv2
import numpy as np

from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.measure import Link, Measure, Survey
from eyeset.curation.audit.view import View
from eyeset.curation.copies.landmarks import Landmarks, landmarks
from eyeset.curation.copies.placement import Placement
from eyeset.curation.copies.search import find_copies
from eyeset.eye.picture import grey
from eyeset.eye.sample import Sample
from eyeset.steps.numbering import numbered
from eyeset.steps.parallel import parallel_map

_SAME_PLACE = Placement(1, 1, 0, 0)


class _Row(NamedTuple):
    side: Survey
    position: int
    id: str
    family: str
    against: bool

    def has_landmarks(self) -> bool:
        return self.position in self.side.kept("landmarks")

    def landmarks(self) -> Landmarks:
        return Landmarks(*self.side.kept("landmarks")[self.position])

    def sample(self) -> Sample:
        return self.side.dataset[self.position]

    def is_kin(self, other: "_Row") -> bool:
        """Whether one is a declared child of the other, or both are of one parent."""
        declared = self.family != self.id or other.family != other.id
        return self.family == other.family and declared


class _Pair(NamedTuple):
    one: _Row
    other: _Row
    how: str
    place: Placement


class Copies(Measure):
    columns: ClassVar = {
        "copies": "Other rows found to show the same photograph.",
        "mask_disagreement": "Per cent of the labelled pixels on which a copy's mask differs.",
    }
    needs = "images, and for a disagreement, copies that both have masks"
    contents = ("eyes", "masks", "strips")
    takes_children = False

    def take(self, view: View) -> dict[str, Any]:
        return {"landmarks": landmarks(view.grey)}

    def compare(self, survey: Survey) -> None:
        by_image = _by_image(survey)
        pairs = [pair for rows in by_image for pair in _exact(rows)]
        if survey.dataset.content == "eyes":  # cartoons and strips have no grain to compare
            pairs += _altered(by_image)
        survey.column("copies")[:] = 0
        survey.column("copies")[list(survey.unreadable)] = np.nan
        for pair, differing in zip(pairs, parallel_map(_disagreement, pairs, "masks"), strict=True):
            _record(survey, pair, differing)


def _by_image(survey: Survey) -> list[list[_Row]]:
    """The readable rows, grouped by their image's bytes; the audited dataset's come first."""
    groups = defaultdict(list)
    for side in survey.sides():
        dataset = side.dataset
        named = zip(
            dataset.column("id"), side.families(), dataset.column("image_sha256"), strict=True
        )
        for position, (name, family, digest) in enumerate(named):
            if position not in side.unreadable:
                groups[digest].append(_Row(side, position, name, family, side is not survey))
    return list(groups.values())


def _exact(rows: list[_Row]) -> Iterator[_Pair]:
    """Each with the first, and with the first in the other dataset: a few pairs a row."""
    ours = [row for row in rows if not row.against]
    theirs = rows[len(ours) :][:1]
    for number, row in enumerate(ours):
        earlier = ours[: min(number, 4)]
        for other in (*earlier, *theirs):
            if not row.is_kin(other):
                yield _Pair(row, other, "exact", _SAME_PLACE)


def _altered(by_image: list[list[_Row]]) -> Iterator[_Pair]:
    groups = [seen for rows in by_image if (seen := [r for r in rows if r.has_landmarks()])]
    firsts = [rows[0] for rows in groups]
    # Two datasets may use one id for different photographs, so families do not span them.
    family = numbered((row.against, row.family) for row in firsts)
    for copy in find_copies(
        lambda number: firsts[number].landmarks(),
        lambda number: grey(firsts[number].sample().image),
        family,
        wanted=np.array([not row.against for row in firsts]),
    ):
        ones, others = groups[copy.one], groups[copy.other]
        pairs = [(row, others[0]) for row in ones] + [(ones[0], row) for row in others[1:]]
        for one, other in pairs:
            if not (one.against and other.against) and not one.is_kin(other):
                yield _Pair(one, other, ", ".join(copy.changes), copy.place)


def _record(survey: Survey, pair: _Pair, differing: float | None) -> None:
    worst = survey.column("mask_disagreement")
    masks = f"; their masks disagree on {differing:.1f}% of the eye" if differing else ""
    for row, other in ((pair.one, pair.other), (pair.other, pair.one)):
        if row.against:
            continue
        where = " in the other dataset" if other.against else ""
        detail = f"a copy ({pair.how}) of {other.id}{where}{masks}"
        survey.column("copies")[row.position] += 1
        survey.links.append(Link(row.position, other.position, "a copy of", other.against))
        evidence = Evidence(detail, other.id, other.against)
        survey.evidence["copies", row.position].append(evidence)
        if differing is not None and not differing < worst[row.position]:
            worst[row.position] = differing
            survey.evidence["mask_disagreement", row.position] = [evidence]


def _disagreement(pair: _Pair) -> float | None:
    one, other, place = pair.one.sample(), pair.other.sample(), pair.place
    if one.mask is None or other.mask is None:
        return None
    left, top, right, bottom = place.overlap(one.mask.shape, other.mask.shape)
    if right <= left or bottom <= top:
        return None
    ours = one.mask[top:bottom, left:right]
    theirs = place.pull(other.mask, one.mask.shape, cv2.INTER_NEAREST)[top:bottom, left:right]
    return 100 * cv2.countNonZero(ours ^ theirs) / max(cv2.countNonZero(ours | theirs), 1)
