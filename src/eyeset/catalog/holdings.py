"""Every copy of anything that a workspace has built: its own, its releases, and what was pushed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.parquet as pq
from ruamel.yaml import YAML

from eyeset.catalog.catalog import Catalog
from eyeset.catalog.downloads import DamagedError, Downloads
from eyeset.catalog.outputs import FOLDERS, manifests_in
from eyeset.catalog.records import Version
from eyeset.catalog.remote import MissingError, Remote
from eyeset.datasets.manifest import FILE_NAME, Manifest
from eyeset.errors import EyesetError
from eyeset.pipeline.entries import REPORTS
from eyeset.pipeline.git import git

_COLUMNS = ["id", "source", "population", "subject", "group", "parent", "image_sha256"]


@dataclass(eq=False)
class Holding:
    """One output. A copy that is partly deleted has no manifest, or no index."""

    label: str
    place: str
    manifest: Manifest | None
    index: pa.Table | None = None
    release: Version | None = None
    remote: Remote | None = None  # None for the workspace's own copy
    objects: dict[str, str] = field(default_factory=dict)  # file names by MD5
    problem: str | None = None  # why nobody can tell whom it holds

    @property
    def name(self) -> str:
        return self.place.rpartition("/")[2]


def built(root: Path) -> Iterator[Holding]:
    for place, manifest in manifests_in(root, (*FOLDERS, REPORTS)).items():
        index = None
        if manifest.kind == "dataset":
            index = pq.read_table(
                manifest.verified(root / place, "index.parquet"), columns=_COLUMNS
            )
        yield Holding(place, place, manifest, index)


def released(catalog: Catalog) -> Iterator[Holding]:
    for release in catalog.repository.releases:
        downloads = Downloads(catalog.repository, release)
        objects = {str(release.listing): "", **{f.md5: name for name, f in release.files.items()}}
        holding = Holding(str(release.reference), release.dataset.place, None, release=release)
        holding.remote, holding.objects = downloads.remote, objects
        try:
            holding.manifest = downloads.manifest()
            holding.index = pq.read_table(downloads.file("index.parquet"), columns=_COLUMNS)
        except DamagedError as error:
            holding.problem = None if release.withdrawn else str(error)
        yield holding


def pushed(catalog: Catalog, remote: Remote) -> Iterator[Holding]:
    """What `dvc push` has sent from any commit, or from the workspace as it is."""
    seen = {release.listing for release in catalog.repository.releases}
    commits = git("log", "--all", "--reverse", "--format=%h", "--", "dvc.lock").decode().split()
    locks = catalog.repository.read(*(f"{commit}:dvc.lock" for commit in commits))
    current = Path("dvc.lock").read_bytes() if Path("dvc.lock").exists() else None
    for commit, lock in (*zip(commits, locks, strict=True), (None, current)):
        stages = YAML(typ="safe").load(lock).get("stages", {}) if lock else {}
        for out in (out for stage in stages.values() for out in stage.get("outs", ())):
            if out["md5"] not in seen:
                seen.add(out["md5"])
                try:
                    yield from _pushed_out(catalog, remote, out["path"], out["md5"], commit)
                except MissingError:
                    continue
                except (ValueError, OSError, pa.ArrowException):
                    problem = f"{remote.address(out['md5'])}, or a file that it lists, is damaged."
                    yield Holding(out["path"], out["path"], None, problem=problem)


def _pushed_out(
    catalog: Catalog, remote: Remote, path: str, md5: str, commit: str | None
) -> Iterator[Holding]:
    index, text = None, None
    if md5.endswith(".dir"):
        place, listed = path, {e["relpath"]: e["md5"] for e in json.loads(remote.read(md5))}
        objects = {md5: "", **{digest: name for name, digest in listed.items()}}
        text = remote.read(listed[FILE_NAME]) if FILE_NAME in listed else None
        if "index.parquet" in listed:
            stored = pa.BufferReader(remote.read(listed["index.parquet"]))
            index = pq.read_table(stored).select(_COLUMNS) if path.startswith("datasets/") else None
    elif remote.size(md5) is not None:  # such as a model's weights, whose manifest is in git
        place, objects = str(PurePosixPath(path).parent), {md5: PurePosixPath(path).name}
        beside = Path(place, FILE_NAME)
        if commit:
            [text] = catalog.repository.read(f"{commit}:{beside.as_posix()}")
        elif beside.exists():
            text = beside.read_bytes()
    else:
        return
    manifest = None
    with suppress(EyesetError):
        manifest = Manifest.parse(text or b"", Path(place))
    label = f"{place} at {commit}" if commit else f"{place}, uncommitted"
    yield Holding(label, place, manifest, index, remote=remote, objects=objects)
