"""Who is in some rows, and whether two sets of rows share anyone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pydantic import BaseModel, ConfigDict

from eyeset.errors import EyesetError, some

NOT_DISJOINT = "not known to be subject-disjoint"
UNNAMED = "unnamed-"  # begins a population that was given no name; the rest tells its source apart
OPAQUE = "~opaque-"  # follows a population whose ids were replaced; the rest says by which
FRAME_DIGITS = 16  # of an image's hash, which stands for a person who has no id
_BATCH = 4096  # rows held as Python objects at a time
WHO = ("population", "subject", "group", "image_sha256")  # the columns that People are read from


class People(BaseModel):
    """Subject ids by population, and the frames of people who have no id."""

    model_config = ConfigDict(frozen=True)

    subjects: dict[str, list[str]] = {}
    frames: list[str] = []

    @classmethod
    def of(cls, index: pa.Table) -> "People":
        subjects, frames = defaultdict[str, set[str]](set), set[str]()
        for population, subject, group, image in columns(index, *WHO):
            if subject is not None:
                subjects[population or UNNAMED].add(subject)
            if group is not None:  # beside a subject, it says that the id is an eye's
                frames |= {group, image[:FRAME_DIGITS]}
        return cls._sorted(subjects, frames)

    @classmethod
    def union(cls, parts: Iterable["People"]) -> "People":
        subjects, frames = defaultdict[str, set[str]](set), set[str]()
        for part in parts:
            frames.update(part.frames)
            for population, ids in part.subjects.items():
                subjects[population].update(ids)
        return cls._sorted(subjects, frames)

    @classmethod
    def _sorted(cls, subjects: dict[str, set[str]], frames: set[str]) -> "People":
        ordered = {population: sorted(subjects[population]) for population in sorted(subjects)}
        return cls(subjects=ordered, frames=sorted(frames))

    def lookup(self) -> Callable[[str | None, str | None], bool]:
        """Tells whether a row's population and subject are among these people."""
        known = {(name, subject) for name, ids in self.subjects.items() for subject in ids}
        return lambda population, subject: (population or UNNAMED, subject) in known

    def shared_with(self, other: "People") -> list[str]:
        """Everyone who is in both, in words. Stops where equal ids may or may not be one person."""
        shared = [f"frame {frame}" for frame in sorted({*self.frames} & {*other.frames})]
        for population, ids in self.subjects.items():
            for other_population, other_ids in other.subjects.items():
                common = sorted({*ids} & {*other_ids})
                if population == other_population:
                    shared += [f"subject {subject}" for subject in common]
                elif population.partition(OPAQUE)[0] == other_population.partition(OPAQUE)[0]:
                    raise EyesetError(
                        f"{population} and {other_population} are one population under different "
                        "ids, so nothing can tell who is in both. Take both from one "
                        "pseudonymized dataset, or pseudonymize both with one --key."
                    )
                elif common and any(p.startswith(UNNAMED) for p in (population, other_population)):
                    raise EyesetError(
                        f"Two sources both have subjects {some(common)}, and nothing says whether "
                        "they are the same people. Ingest both with --population NAME: one name "
                        "if they are, two names if they are not."
                    )
        return shared


def columns(index: pa.Table, *names: str) -> Iterator[Any]:
    """The rows of a few columns, as tuples."""
    for start in range(0, len(index), _BATCH):
        yield from zip(
            *(index[name].slice(start, _BATCH).to_pylist() for name in names), strict=True
        )


def records(index: pa.Table) -> Iterator[dict[str, Any]]:
    """Its rows by column name, with few of them in memory at a time."""
    for batch in index.to_batches(_BATCH):
        yield from batch.to_pylist()


def persons(index: pa.Table) -> list[str | None]:
    """A key for each row's person: its subject, or its look-alike group. None if it is nobody."""
    return [
        f"{population}/{subject}" if subject is not None else group
        for population, subject, group in columns(index, "population", "subject", "group")
    ]


def eye_names(index: pa.Table) -> list[str | None]:
    """Each row's eye. MMU 2 tells the two apart by a code, without saying which is the left."""
    if "eye_code" not in index.column_names:
        return index["eye"].to_pylist()
    coded = columns(index, "eye", "eye_code")
    return [eye or (None if code is None else f"eye {code}") for eye, code in coded]
