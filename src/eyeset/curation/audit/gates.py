"""The checks that make a dataset wrong, whatever its suite says."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from eyeset.curation.audit.findings import Check, Evidence, Finding
from eyeset.curation.audit.measure import Link, Survey
from eyeset.curation.audit.nobody import nobody
from eyeset.datasets.people import columns, persons


def gates(survey: Survey) -> list[Check]:
    ids = survey.dataset.column("id")
    empty = [] if ids else [Finding(None, Evidence("the dataset has no rows"))]
    broken = [Finding(ids[row], Evidence(why)) for row, why in sorted(survey.unreadable.items())]
    return [
        Check("empty_dataset", "error", "The dataset has rows.", empty, waivable=False),
        Check("unreadable", "error", "Every image and mask can be read.", broken, rows=len(ids)),
        _split_leak(survey),
        *nobody(survey.dataset),
    ]


def _split_leak(survey: Survey) -> Check:
    check = Check(
        "split_leak",
        "error",
        " ".join(
            ["No subject, copy, parent or iris is on both sides of a split.", *survey.caveats]
        ),
        remedy="eyeset split DS --earlier DS --out NEW",
    )
    ours = list(columns(survey.dataset.table, "id", "split"))
    theirs = list(columns(survey.against.dataset.table, "id", "split")) if survey.against else []
    check.rows = sum(split is not None for _, split in ours)
    if not check.rows:
        check.not_run = "no row is in a split"
    found: dict[tuple[str, str, bool], Finding] = {}
    for link in chain(survey.links, _parents(survey), _people(survey)):
        pair = ours[link.row], (theirs if link.against else ours)[link.other]
        (name, split), (other, other_split) = pair
        if split and other_split and split != other_split:
            where = f"{other_split} of the other dataset" if link.against else other_split
            detail = f"in {split}, but {link.relation} {other}, which is in {where}"
            finding = Finding(name, Evidence(detail, other, link.against))
            found.setdefault((name, other, link.against), finding)
    check.findings = list(found.values())
    if found and all(against for *_, against in found):
        check.remedy = None  # dealing DS again would not part it from the other; dropping does
    return check


def _parents(survey: Survey) -> Iterator[Link]:
    """Each child with its parent, or with its siblings where the parent is elsewhere."""
    position = {name: row for row, name in enumerate(survey.dataset.column("id"))}
    parents = survey.dataset.column("parent")
    for row, parent in enumerate(parents):
        if parent in position:
            yield Link(row, position[parent], "a child of")
            yield Link(position[parent], row, "the parent of")
    orphans = [None if parent in position else parent for parent in parents]
    yield from _across(orphans, orphans, survey, survey, "has the same parent as")


def _people(survey: Survey) -> Iterator[Link]:
    ours = persons(survey.dataset.table)
    for other in survey.sides():
        theirs = persons(other.dataset.table)
        for link in _across(ours, theirs, survey, other, "in one look-alike group with"):
            subject = survey.dataset.table["subject"][link.row].as_py()
            yield link if subject is None else link._replace(relation=f"of subject {subject}, like")


def _across(
    keys: list[str | None], other_keys: list[str | None], ours: Survey, theirs: Survey, words: str
) -> Iterator[Link]:
    """Each row with the first row of its key in every split: a few links a row, not all pairs."""
    firsts: dict[str | None, dict[str, int]] = defaultdict(dict)
    for row, (key, split) in enumerate(
        zip(other_keys, theirs.dataset.column("split"), strict=True)
    ):
        if key is not None:
            firsts[key].setdefault(split, row)
    for row, key in enumerate(keys):
        for other in firsts[key].values():
            yield Link(row, other, words, theirs is not ours)
