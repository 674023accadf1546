"""Recognising people who withdrew consent, by hashes that git can hold in place of their names."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eyeset.datasets.people import FRAME_DIGITS, UNNAMED, People, columns, persons

REASON = "consent was withdrawn"


def mark(*names: str | None) -> str:
    return hashlib.sha256("/".join(map(str, names)).encode()).hexdigest()[:FRAME_DIGITS]


@dataclass(frozen=True)
class Marks:
    """What some people are known by: their ids, and the starts of their images' hashes."""

    people: frozenset[str] = frozenset()
    images: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.people or self.images)

    def __or__(self, other: "Marks") -> "Marks":
        return Marks(self.people | other.people, self.images | other.images)

    @classmethod
    def of(cls, index: pa.Table, dataset: str) -> "Marks":
        """The marks of everyone in some rows of the dataset of that name."""
        identities = set(columns(index, "population", "subject", "group"))
        people = frozenset().union(*(_marks(dataset, *identity) for identity in identities))
        return cls(people, frozenset(_images(index)))

    def among(self, people: People) -> bool:
        subjects = {mark(name, subject) for name, ids in people.subjects.items() for subject in ids}
        return bool(subjects & self.people or self.images.intersection(people.frames))

    def own_rows(self, index: pa.Table, dataset: str) -> np.ndarray:
        """Which rows are filed under these people.

        Someone most of whose photographs are theirs is them under another id. One shared
        photograph is more likely a misfiled copy.
        """
        identities = list(columns(index, "population", "subject", "group"))
        named = {who for who in set(identities) if _marks(dataset, *who) & self.people}
        everyone, originals, theirs = persons(index), Counter[str](), Counter[str]()
        parents = index["parent"].to_pylist()
        for person, parent, image in zip(everyone, parents, _images(index), strict=True):
            if person is not None and parent is None:
                originals[person] += 1
                theirs[person] += image in self.images
        renamed = {person for person, count in originals.items() if 2 * theirs[person] > count}
        pairs = zip(identities, everyone, strict=True)
        return np.array([who in named or person in renamed for who, person in pairs], bool)

    def rows(self, index: pa.Table, dataset: str) -> np.ndarray:
        """Which rows show these people, under whatever id."""
        if not self:
            return np.zeros(len(index), bool)
        copies = np.array([image in self.images for image in _images(index)], bool)
        return copies | self.own_rows(index, dataset)


def _marks(at: str, population: str | None, subject: str | None, group: str | None) -> set[str]:
    if subject is None:
        return {mark(group)} if group else set()
    # An unnamed population changes its name with its files, so the dataset's stands in for it.
    unnamed = (population or UNNAMED).startswith(UNNAMED)
    return {mark(population or UNNAMED, subject), *[mark(UNNAMED, at, subject)] * unnamed}


def _images(index: pa.Table) -> list[str]:
    return [digest[:FRAME_DIGITS] for digest in index["image_sha256"].to_pylist()]
