"""A release's files, fetched into the cache. Versions share the files that they have in common."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from eyeset.catalog.records import Version
from eyeset.catalog.remote import MissingError, Remote
from eyeset.catalog.repository import Repository
from eyeset.datasets.cache import cache_home
from eyeset.datasets.locking import waiting_for
from eyeset.datasets.manifest import FILE_NAME, Manifest, file_digest
from eyeset.datasets.staging import discard
from eyeset.errors import EyesetError


class DamagedError(EyesetError):
    """The remote's copy of a file is not the one that was released."""


class Downloads:
    """The remote is touched only for what the cache lacks."""

    def __init__(self, repository: Repository, release: Version, remote: str | None = None) -> None:
        self.repository, self.release, self._remote_url = repository, release, remote
        self.folder = cache_home() / "releases" / repository.key / str(release.reference)

    @cached_property
    def remote(self) -> Remote:
        return Remote.of_release(self.repository, self.release, self._remote_url)

    @property
    def bytes_read(self) -> int:
        return self.remote.bytes_read if "remote" in self.__dict__ else 0

    def file(self, name: str, advance: Callable[[int], object] = int) -> Path:
        """A whole file, checked against its hash. An interrupted download goes on where it was."""
        stored, path = self.release.files[name], self._path(name)
        partial = path.with_suffix(".partial")
        with waiting_for(path), self._naming(name):
            if path.exists() and file_digest(path) == stored.sha256:
                advance(stored.size)
                return path
            # If a resumed download is wrong, the fault may lie in the part that was kept.
            for _ in range(1 + partial.exists()):
                with partial.open("ab") as file:
                    advance(file.tell())
                    for chunk in self.remote.chunks(stored.md5, file.tell(), stored.size):
                        advance(file.write(chunk))
                if file_digest(partial) == stored.sha256:
                    return partial.replace(path)
                partial.unlink()
        raise self.damaged(name)

    def manifest(self) -> Manifest:
        text = self.file(FILE_NAME).read_bytes()
        return Manifest.parse(text, Path(str(self.release.reference)), "dataset")

    def part(self, name: str, start: int, end: int) -> bytes:
        """Some bytes of a file, unchecked. Call `damaged` if they prove wrong."""
        whole = self._path(name)
        if whole.exists():
            with whole.open("rb") as file:
                return os.pread(file.fileno(), end - start, start)
        path = whole.with_suffix(".parts") / f"{start}-{end}"
        with waiting_for(path), self._naming(name):
            if not path.exists() or path.stat().st_size != end - start:
                path.write_bytes(self.remote.read(self.release.files[name].md5, start, end))
            return path.read_bytes()

    def damaged(self, name: str) -> DamagedError:
        self.forget(name)
        return DamagedError(
            f"{name} of {self.release.reference} is damaged: "
            f"{self.remote.address(self.release.files[name].md5)} is not what was released."
        )

    def forget(self, name: str) -> None:
        path = self._path(name)
        path.unlink(missing_ok=True)
        path.with_suffix(".partial").unlink(missing_ok=True)
        shutil.rmtree(path.with_suffix(".parts"), ignore_errors=True)

    def purge(self) -> None:
        """Empty the cache of this release."""
        discard(self.folder)
        for name in self.release.files:
            self.forget(name)

    def _path(self, name: str) -> Path:
        return cache_home() / "files" / self.release.files[name].sha256

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        try:
            yield
        except MissingError as error:
            raise DamagedError(f"{name} of {self.release.reference} is missing: {error}") from None
        except EyesetError as error:
            raise EyesetError(
                f"{name} of {self.release.reference} did not arrive. {error}\n"
                "What has arrived is kept: try again to go on from there."
            ) from None
