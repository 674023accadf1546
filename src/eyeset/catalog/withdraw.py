"""Withdrawing one person's consent: from every rebuild, every release and, if asked, the remote."""

import json
from contextlib import nullcontext, suppress
from pathlib import Path

from pydantic import Field

from eyeset.catalog import holdings
from eyeset.catalog.catalog import Catalog, UnknownError
from eyeset.catalog.downloads import Downloads
from eyeset.catalog.holdings import Holding
from eyeset.catalog.records import Record
from eyeset.catalog.references import DEREGISTERED, Reference
from eyeset.catalog.remote import Remote
from eyeset.catalog.tracing import Trace, identify, trace
from eyeset.datasets.consent import REASON, mark
from eyeset.datasets.disk import partial_of, write_whole
from eyeset.datasets.interrupts import uninterrupted
from eyeset.datasets.manifest import json_bytes
from eyeset.errors import EyesetError
from eyeset.pipeline import withdrawals
from eyeset.pipeline.entries import all_entries, read_sections
from eyeset.pipeline.git import commit, git
from eyeset.pipeline.withdrawals import Withdrawal
from eyeset.pipeline.workspace import sole_publisher


class Affected(Record):
    name: str
    kind: str = Field(description="An output's kind, `release`, or `pushed` by `dvc push`.")
    how: str
    rows: int | None


class StoredObject(Record):
    address: str
    file: str
    size: int


class Account(Record):
    """All that a withdrawal touches."""

    populations: list[str]
    affected: list[Affected]
    releases: list[str]
    source_files: list[str]
    orphans: list[str] = Field(description="Outputs that no entry of params.yaml will rebuild.")
    objects: list[StoredObject] = Field(description="In the remote, and needed by nothing else.")
    kept_objects: int = Field(description="Those that another version needs.")
    unchecked: dict[str, str] = Field(description="Copies too damaged to search, and why.")
    recorded: bool
    deleted: bool


def withdraw(
    subject: str, populations: tuple[str, ...] = (), dry_run: bool = False, delete: bool = False
) -> Account:
    """Run at the top of a workspace. Running it again changes nothing, until `delete`."""
    with nullcontext() if dry_run else sole_publisher():
        return _withdraw(subject, populations, dry_run, delete)


def _withdraw(subject: str, populations: tuple[str, ...], dry_run: bool, delete: bool) -> Account:
    catalog = Catalog.of_workspace(Path.cwd())
    everything = _holdings(catalog)
    record = withdrawals.read()
    namesakes = [withdrawal for withdrawal in record if withdrawal.subject == mark(subject)]
    marks, homes = identify(subject, populations, everything, namesakes)
    earlier = [withdrawal for withdrawal in namesakes if {*withdrawal.populations} & {*homes}]
    if not marks:
        where = f" in {' or '.join(populations)}" * bool(populations)
        raise UnknownError(f"No dataset or release has a subject, row or file `{subject}`{where}.")

    found = trace(marks, everything)
    releases = {h.label for h in found.affected if h.release}.union(*(w.releases for w in earlier))
    this = Withdrawal(
        subject=mark(subject),
        populations=sorted({*homes}.union(*(w.populations for w in earlier))),
        releases=sorted(releases),
        people=sorted(found.marks.people),
        images=sorted(found.marks.images),
    )
    doomed = [h for h in everything if h in found.affected or h.label in releases]
    journal = partial_of(Path(f"deleting-{this.subject}"))
    doomed += _half_deleted(journal, [h for h in everything if h not in doomed])
    objects, kept = _objects(doomed, everything)
    if not dry_run:
        _record(catalog, sorted([this, *(w for w in record if w not in earlier)], key=str))
    if delete and not dry_run:
        _delete(catalog, objects, doomed, journal)
    return Account(
        populations=this.populations,
        affected=[_affected(holding, found) for holding in doomed],
        releases=this.releases,
        source_files=_source_files(catalog, found),
        orphans=_orphans(doomed),
        objects=[described for _, _, described in objects],
        kept_objects=kept,
        unchecked={h.label: h.problem for h in everything if h.problem},
        recorded=not dry_run,
        deleted=delete and not dry_run,
    )


def _holdings(catalog: Catalog) -> list[Holding]:
    remote = None
    with suppress(EyesetError):  # the workspace has none
        remote = Remote.of_workspace()
    pushed = holdings.pushed(catalog, remote) if remote else ()
    return [*holdings.built(Path()), *holdings.released(catalog), *pushed]


def _affected(holding: Holding, found: Trace) -> Affected:
    kind = holding.manifest.kind if holding.manifest and not holding.remote else "pushed"
    return Affected(
        name=holding.label,
        kind="release" if holding.release else kind,
        how=found.affected.get(holding, "held them"),
        rows=len(found.rows[holding]) if holding in found.rows else None,
    )


def _source_files(catalog: Catalog, found: Trace) -> list[str]:
    """Their files outside the pipeline, which only their owner can delete."""
    folders = {o.place: o.path for o in catalog.built if o.path and not o.parents}
    return sorted(
        f"{folders[holding.label].rstrip('/')}/{source}"
        for holding, rows in found.rows.items()
        if holding.label in folders
        for source in rows["source"].drop_null().to_pylist()
    )


def _orphans(doomed: list[Holding]) -> list[str]:
    try:
        rebuilt = {entry.out.as_posix() for entry in all_entries(read_sections())}
    except EyesetError:  # a withdrawal must not wait for params.yaml to be mended
        return []
    return [h.label for h in doomed if not (h.release or h.remote or h.label in rebuilt)]


def _objects(
    doomed: list[Holding], everything: list[Holding]
) -> tuple[list[tuple[Remote, str, StoredObject]], int]:
    """The objects that only the doomed need, and how many of theirs others need too."""
    gone = {*doomed, *(h for h in everything if h.release and h.release.withdrawn)}
    needed = {md5 for holding in everything if holding not in gone for md5 in holding.objects}
    objects, kept = {}, set()
    for holding in doomed:
        for md5, name in holding.objects.items():
            assert holding.remote
            address, file = holding.remote.address(md5), f"{holding.label} {name}".strip()
            if md5 in needed:
                kept.add(md5)
            elif address not in objects and (size := holding.remote.size(md5)) is not None:
                described = StoredObject(address=address, file=file, size=size)
                objects[address] = holding.remote, md5, described
    return list(objects.values()), len(kept)


@uninterrupted()
def _record(catalog: Catalog, record: list[Withdrawal]) -> None:
    write_whole(withdrawals.FILE, json_bytes([withdrawal.model_dump() for withdrawal in record]))
    commit("Record a withdrawal of consent", withdrawals.FILE)
    tags = catalog.repository.refs("tags")
    for name in sorted({name for withdrawal in record for name in withdrawal.releases}):
        tag = Reference.parse(name).tag
        if tag in tags and tag + DEREGISTERED not in tags:
            message = REASON.capitalize()
            git("tag", "--annotate", "--message", message, tag + DEREGISTERED, f"{tag}^{{commit}}")


def _half_deleted(journal: Path, others: list[Holding]) -> list[Holding]:
    """What a stopped run meant to delete, and may no longer be able to trace."""
    if not journal.exists():
        return []
    objects, label = json.loads(journal.read_bytes()), "an unfinished deletion"
    known = [h for h in others if h.objects and not h.release and {*h.objects} <= {*objects}]
    return [*known, Holding(label, label, None, remote=Remote.of_workspace(), objects=objects)]


def _delete(
    catalog: Catalog,
    objects: list[tuple[Remote, str, StoredObject]],
    doomed: list[Holding],
    journal: Path,
) -> None:
    """A release's objects are listed in git. Those that `dvc push` sent go in the journal first."""
    if pushed := {md5: n for h in doomed if not h.release for md5, n in h.objects.items()}:
        write_whole(journal, json_bytes(pushed))
    for remote, md5, _ in objects:
        remote.delete(md5)
    journal.unlink(missing_ok=True)
    for release in filter(None, (holding.release for holding in doomed)):
        Downloads(catalog.repository, release).purge()
