"""Releasing a dataset: its data first, then its record, and its tag last."""

import datetime
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
from ruamel.yaml import YAML

from eyeset.catalog.card import card
from eyeset.catalog.catalog import FINDINGS, Catalog
from eyeset.catalog.croissant import croissant
from eyeset.catalog.readiness import disclosure, require_licence, require_ready
from eyeset.catalog.records import StoredFile, Version
from eyeset.catalog.references import Reference, plain
from eyeset.catalog.remote import Remote, cached_md5s, is_relative, settings_in
from eyeset.datasets.disk import partial_of, write_whole, writing
from eyeset.datasets.interrupts import uninterrupted
from eyeset.datasets.manifest import FILE_NAME, Manifest, file_digest, json_bytes
from eyeset.datasets.staging import CARD, CROISSANT, RECORD
from eyeset.errors import EyesetError, GateError
from eyeset.pipeline.git import commit, git
from eyeset.pipeline.workspace import sole_publisher
from eyeset.steps.parallel import parallel_map

_MOST_FINDINGS = 10_000  # that git is asked to hold


@dataclass(frozen=True)
class Released:
    version: Version
    remote: Remote
    bytes_pushed: int
    is_new: bool
    notes: list[str]


def release(name: str, number: str, confirm_real: bool = False) -> Released:
    """Run at the top of a workspace. Run again, it finishes the release, or mends the remote."""
    reference = Reference(name, plain(number))
    with sole_publisher():
        return _release(reference, confirm_real)


def _release(reference: Reference, confirm_real: bool) -> Released:
    name = reference.name
    stage = require_ready(name)
    catalog, remote = Catalog.of_workspace(Path.cwd()), Remote.of_workspace()
    working, folder = catalog.find(name), Path("datasets", name)
    [locked] = YAML(typ="safe").load(Path("dvc.lock"))["stages"][stage]["outs"]
    files = _stored_files(folder, cached_md5s(locked["md5"]))
    listing = _listing(files)
    if locked["md5"] != f"{hashlib.md5(listing).hexdigest()}.dir":  # or `dvc get` would disagree
        raise GateError(
            f"{folder} is not what dvc.lock names, or holds files that eyeset did not write. "
            f"Move those away, and run `dvc repro --force --single-item {stage}`."
        )
    earlier = _earlier(catalog, reference, working)
    version = earlier or working.model_copy(
        update={
            "version": reference.version,
            "date": datetime.date.today().isoformat(),
            "remote": remote.name,
            "listing": locked["md5"],
            "files": files,
        }
    )
    notes = list(_reach(catalog, remote))
    if version.dataset.real:
        require_licence(version)
        shown = disclosure(version, remote)
        if not confirm_real:
            raise GateError(f"{shown}\nNothing was published. To publish it, add --confirm-real.")
        notes.insert(0, shown)

    def push(name: str) -> int:
        return _push(remote, folder / name, files[name].md5, files[name].sha256)

    pushed = sum(parallel_map(push, files, "push"))
    scratch = partial_of(Path("listing"))
    try:  # last, since DVC takes it for proof of the rest
        with writing(Path.cwd()):
            scratch.write_bytes(listing)
        pushed += _push(remote, scratch, locked["md5"], file_digest(scratch))
    finally:
        scratch.unlink(missing_ok=True)
    with uninterrupted():
        if not earlier:
            _commit(catalog, version)
        if is_new := reference.tag not in catalog.repository.refs("tags"):
            message = f"Registering artifact {name} version v{reference.version}"  # gto's words
            git("tag", "--annotate", "--message", message, reference.tag)
    return Released(version, remote, pushed, is_new, notes)


def _reach(catalog: Catalog, remote: Remote) -> Iterator[str]:
    """Warn where other teams could not find the remote from git alone."""
    [config] = catalog.repository.read("HEAD:.dvc/config")
    url = settings_in(config, remote.name).get("url")
    if not url or is_relative(url):
        yield (
            f"Warning: .dvc/config gives {'only a relative path' if url else 'no address'} for the "
            f"remote `{remote.name}`, so other teams may need `pull --remote URL`."
        )


def _stored_files(folder: Path, md5s: dict[str, str]) -> dict[str, StoredFile]:
    """Each is checked against the manifest. MD5 is slow, so those that DVC knows are taken."""
    manifest = Manifest.read(folder, "dataset")

    def stored(name: str) -> StoredFile:
        path = folder / name if name == FILE_NAME else manifest.verified(folder, name)
        is_shard = name.startswith(("images/", "masks/"))
        return StoredFile(
            md5=(name != FILE_NAME and md5s.get(name)) or file_digest(path, "md5"),
            sha256=manifest.files.get(name) or file_digest(path),
            size=path.stat().st_size,
            rows=pq.read_metadata(path).num_rows if is_shard else None,
        )

    names = sorted([FILE_NAME, *manifest.files])
    return dict(zip(names, parallel_map(stored, names, "check"), strict=True))


def _listing(files: dict[str, StoredFile]) -> bytes:
    """DVC's object for the folder."""
    return json.dumps([{"md5": f.md5, "relpath": name} for name, f in files.items()]).encode()


def _earlier(catalog: Catalog, reference: Reference, working: Version) -> Version | None:
    """This same release, if it was made before or got as far as its commit."""
    [record] = catalog.repository.read(f"HEAD:{reference.folder}/{RECORD}")
    earlier = Version.model_validate_json(record) if record else None
    tagged = reference.tag in catalog.repository.refs("tags")
    if tagged:
        earlier = next((r for r in catalog.repository.releases if r.reference == reference), None)
    if (tagged or earlier) and not (earlier and earlier.dataset.digest == working.dataset.digest):
        raise GateError(
            f"{reference} is already released, with other contents, and a version never changes. "
            "Choose a new number."
        )
    if earlier:
        catalog.require_consent(earlier)
    return earlier


def _push(remote: Remote, path: Path, md5: str, sha256: str) -> int:
    """The bytes uploaded. `dvc push` would trust whatever the remote has under that name."""
    size = path.stat().st_size

    def is_there() -> bool:
        if remote.size(md5) != size:
            return False
        found = hashlib.sha256()
        for chunk in remote.chunks(md5, 0, size):
            found.update(chunk)
        return found.hexdigest() == sha256

    if is_there():
        return 0
    remote.write(md5, path)
    if not is_there():
        raise EyesetError(f"{remote.address(md5)} is not what was sent. Nothing was tagged.")
    return size


def _commit(catalog: Catalog, version: Version) -> None:
    folder, place = Path(version.reference.folder), version.dataset.place
    write_whole(folder / CARD, card(version).encode())
    described = croissant(version, Path(place), f"../../../{place}/")
    write_whole(folder / CROISSANT, json_bytes(described))
    if not version.dataset.real:
        write_whole(folder / FINDINGS, json_bytes(catalog.findings(version)[:_MOST_FINDINGS]))
    # Last, so that a record which somebody commits after a kill has the rest beside it.
    write_whole(folder / RECORD, json_bytes(version.model_dump(mode="json", exclude={"withdrawn"})))
    commit(f"Release {version.reference}", folder)
