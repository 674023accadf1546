"""The catalog: a view of a repository's releases and, in a workspace, of what it has built."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from eyeset.catalog.downloads import Downloads
from eyeset.catalog.outputs import findings_in, outputs_in, working_version
from eyeset.catalog.records import Output, Version
from eyeset.catalog.references import LATEST, Reference
from eyeset.catalog.remote_dataset import RemoteDataset
from eyeset.catalog.repository import Repository, without_password
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import FILE_NAME, Manifest, files_in
from eyeset.errors import EyesetError, GateError, some, suggest
from eyeset.pipeline.git import git
from eyeset.pipeline.workspace import enclosing

FINDINGS = "findings.json"


class UnknownError(EyesetError):
    """The catalog has nothing of that name."""


class Catalog:
    """It holds what it first read. Make another to see changes."""

    def __init__(self, repository: Repository, root: Path | None = None) -> None:
        self.repository, self.root = repository, root

    @classmethod
    def at(cls, repo: str | None) -> Self:
        """The catalog of a repository's URL, or else of the workspace that we are in."""
        if repo:
            return cls(Repository.fetched(repo))
        if not (root := enclosing()):
            raise EyesetError(
                "This folder is not in a workspace. Name a repository with --repo URL."
            )
        return cls.of_workspace(root)

    @classmethod
    def of_workspace(cls, root: Path) -> Self:
        return cls(Repository(root, str(root)), root)

    @cached_property
    def url(self) -> str:
        """What another team gives as --repo."""
        if self.root:
            with suppress(EyesetError):
                origin = git("remote", "get-url", "origin", inside=self.root)
                return without_password(origin.decode().strip())
        return self.repository.public_url

    @cached_property
    def built(self) -> list[Output]:
        """The workspace's outputs. Of a repository, the models and results that git holds."""
        if self.root:
            return outputs_in(self.root)
        found = []
        names = [name for name in self.tracked("training") if name.split("/")[2:] == [FILE_NAME]]
        for name, text in zip(
            names, self.repository.read(*(f"HEAD:{n}" for n in names)), strict=True
        ):
            with suppress(EyesetError):
                place = name.rpartition("/")[0]
                found.append(Output.of(Manifest.parse(text or b"", Path(place)), place))
        return found

    @cached_property
    def known(self) -> dict[str, Output]:
        """By digest, every output that is built or that a release was made from."""
        released = (o for r in self.repository.releases for o in (r.dataset, *r.ancestors))
        found: dict[str, Output] = {}
        for output in (*self.built, *released):
            found.setdefault(output.digest, output)
        return found

    @cached_property
    def versions(self) -> dict[str, list[Version]]:
        """By name: the workspace's copy, and then the releases, newest first."""
        found: dict[str, list[Version]] = {}
        for output in self.built:
            if self.root and output.kind == "dataset" and output.place.startswith("datasets/"):
                found[output.name] = [working_version(self.root, output, self.known)]
        for release in self.repository.releases:
            found.setdefault(release.name, []).append(release)
        return dict(sorted(found.items()))

    def find(self, reference: str) -> Version:
        """A bare name is the workspace's copy if there is one, and else the latest release."""
        name, wanted = Reference.parse(reference)
        if name not in self.versions:
            near = suggest(name, self.versions)
            listed = f" There are: {some(self.versions, 30)}." * near.startswith("Did")
            raise UnknownError(f"There is no dataset `{name}` in {self.url}. {near}{listed}")
        versions = self.versions[name]
        if exact := [version for version in versions if version.version == wanted]:
            return exact[0]
        releases = [version for version in versions if version.version]
        if not releases:
            raise UnknownError(f"{name} has no releases. `eyeset release {name} 1.0.0` makes one.")
        if wanted not in (None, LATEST):
            listed = some((release.version for release in releases), 30)
            raise UnknownError(f"{name} has no version {wanted}. It has: {listed}.")
        return min(releases, key=lambda release: (release.withdrawn, "-" in str(release.version)))

    def require_consent(self, version: Version) -> None:
        if not version.withdrawn:
            return
        latest = self.find(f"{version.name}@{LATEST}")
        instead = "No other version is left." if latest.withdrawn else f"Use {latest.reference}."
        raise GateError(
            f"{version.reference} is withdrawn: someone whom it holds, or was fitted on, has "
            f"withdrawn consent. Delete any copy that you have. {instead}"
        )

    def open(self, version: Version) -> Dataset:
        """The rows of a version. A release's pictures are fetched as they are read."""
        self.require_consent(version)
        local = self.local(version)
        return Dataset(local) if local else RemoteDataset(Downloads(self.repository, version))

    def index_file(self, version: Version) -> Path:
        if local := self.local(version):
            return Manifest.read(local).verified(local, "index.parquet")
        return Downloads(self.repository, version).file("index.parquet")

    def findings(self, version: Version) -> list[dict[str, str | None]]:
        """A release of real people keeps none in git, since they name rows."""
        working = self.versions[version.name][0]
        if self.root and self.local(version) and working.audit:
            return findings_in(self.root, version.name)
        if not version.version:
            return []
        return json.loads(self.repository.file_of(version.reference, FINDINGS) or b"[]")

    def tracked(self, folder: str) -> list[str]:
        """The files below a folder of the workspace, or of the repository's default branch."""
        if self.root:
            return [f"{folder}/{name}" for name in files_in(self.root / folder)]
        with suppress(EyesetError):  # only tags were pushed
            listed = git(
                "ls-tree", "-rz", "--name-only", "HEAD", "--", folder, inside=self.repository.folder
            )
            return listed.decode().split("\0")[:-1]
        return []

    def read(self, name: str) -> bytes:
        """One of the files that `tracked` lists."""
        if self.root:
            return (self.root / name).read_bytes()
        return self.repository.read(f"HEAD:{name}")[0] or b""

    def local(self, version: Version) -> Path | None:
        """The workspace's folder, if it has this version's very bytes."""
        working = self.versions[version.name][0]
        same = working.version is None and working.dataset.digest == version.dataset.digest
        return self.root / working.dataset.place if self.root and same else None
