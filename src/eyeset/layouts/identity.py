"""Who each row shows: its id, its population, its group of look-alikes and its split."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from eyeset.datasets.people import FRAME_DIGITS, UNNAMED, columns, persons
from eyeset.datasets.schema import with_column
from eyeset.errors import some
from eyeset.eye.lookalikes import SHAPE, lookalike_clusters
from eyeset.layouts.pairing import IMAGE_FOLDER
from eyeset.layouts.plan import Entry
from eyeset.steps.numbering import together
from eyeset.steps.splits import Splitting


def name_entries(entries: Sequence[Entry]) -> None:
    """Give each entry the shortest id that is its alone: a stem, a path, or a whole name."""
    waiting = list(entries)
    taken: set[str] = set()
    for length in range(4):
        names = [_names(entry)[length] for entry in waiting]
        uses = Counter(names)
        for entry, name in zip(waiting, names, strict=True):
            entry.facts["id"] = name if uses[name] == 1 and name not in taken else None
        taken |= {entry.facts["id"] for entry in waiting}
        waiting = [entry for entry in waiting if entry.facts["id"] is None]


def by_subject(entries: Sequence[Entry]) -> list[Entry]:
    """The entries in their order, but with each subject's together."""
    people = ((e.facts.get("population"), e.facts.get("subject", n)) for n, e in enumerate(entries))
    return [entries[position] for position in together(people)]


def with_population(index: pa.Table) -> pa.Table:
    """Rows of no named population get one that tells this source from any other."""
    digest = hashlib.sha256("".join(sorted(index["image_sha256"].to_pylist())).encode())
    unnamed = UNNAMED + digest.hexdigest()[:12]
    return with_column(index, "population", [p or unnamed for p in index["population"].to_pylist()])


def with_groups(index: pa.Table, thumbnails: bytearray) -> pa.Table:
    """`thumbnails` are those of the rows that have neither subject nor group."""
    if not thumbnails:
        return index
    groups, digests = index["group"].to_pylist(), index["image_sha256"].to_pylist()
    nobody = [row for row, person in enumerate(persons(index)) if person is None]
    pictures = np.frombuffer(thumbnails, np.uint8).reshape(-1, *SHAPE)
    clusters = lookalike_clusters(pictures, [digests[row] for row in nobody])
    for row, cluster in zip(nobody, clusters, strict=True):
        groups[row] = cluster[:FRAME_DIGITS]
    return with_column(index, "group", groups)


def with_splits(index: pa.Table, splitting: Splitting) -> pa.Table:
    """A split that was given stands, and draws the person's other rows to it."""
    people, given = [str(person) for person in persons(index)], index["split"].to_pylist()
    placed = {person: split for person, split in zip(people, given, strict=True) if split}
    placed |= splitting.deal(Counter(person for person in people if person not in placed))
    splits = [split or placed[person] for person, split in zip(people, given, strict=True)]
    return with_column(index, "split", splits)


def leaks(index: pa.Table) -> Iterator[str]:
    """Warnings about the splits that the source gave."""
    sides = defaultdict(set)
    for population, subject, group, split in columns(
        index, "population", "subject", "group", "split"
    ):
        sides[subject, population if subject else group].add(split)
    shared = [subject for (subject, _), splits in sides.items() if len(splits - {None}) > 1]
    if shared:
        who = (
            f"subjects {some(named)}" if (named := [*filter(None, shared)]) else "look-alike frames"
        )
        yield (
            f"The source's own splits are kept, though they put {who} on both sides. "
            "`eyeset split` deals them again."
        )


def _names(entry: Entry) -> tuple[str, ...]:
    photo = entry.photo
    path = f"{IMAGE_FOLDER.sub('', photo.folder, 1)}/{photo.stem}".lstrip("/")
    return entry.facts.get("id") or photo.stem, path, photo.name, f"{photo.name}#"
