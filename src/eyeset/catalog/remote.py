"""A DVC remote, as a store of objects named by their MD5."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from configobj import ConfigObj, ConfigObjError

from eyeset.catalog.records import Version
from eyeset.catalog.repository import Repository, without_password
from eyeset.datasets.disk import replacing
from eyeset.errors import EyesetError

CHUNK = 8 << 20  # the most that a dropped connection can waste


class MissingError(EyesetError):
    """The remote answered, and has no such object."""


def settings_in(config: bytes | None, name: str) -> dict[str, Any]:
    """A remote's settings in the text of a .dvc/config."""
    try:
        return dict(
            ConfigObj((config or b"").splitlines(), encoding="utf-8").get(f'remote "{name}"', {})
        )
    except (ConfigObjError, UnicodeError) as error:
        raise EyesetError(f"The repository's .dvc/config is damaged: {error}") from None


def is_relative(url: str) -> bool:
    return not (re.match(r"\w+://", url) or Path(url).is_absolute())


def _dvc_config(folder: str | None) -> dict[str, Any]:
    """The user's and the machine's settings, under those of a .dvc folder."""
    from dvc.config import Config, ConfigError

    try:
        return Config(folder, validate=False)
    except ConfigError as error:
        raise EyesetError(f"DVC cannot read its settings: {error}") from None


def cached_md5s(listing: str) -> dict[str, str]:
    """The MD5 of each file of a folder, if the workspace's DVC cache has the folder's listing."""
    cache = Path(_dvc_config(".dvc")["cache"].get("dir", ".dvc/cache"))
    try:
        entries = json.loads((cache / "files/md5" / listing[:2] / listing[2:]).read_bytes())
        return {entry["relpath"]: entry["md5"] for entry in entries}
    except (OSError, ValueError):
        return {}


class Remote:
    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        self.name, self.url = name, without_password(str(settings["url"]))
        self.bytes_read = 0
        self._settings = settings

    @classmethod
    def of_workspace(cls, name: str | None = None) -> Self:
        """The remote of that name, or the default one."""
        config = _dvc_config(".dvc")
        name = name or config["core"].get("remote")
        if name not in config["remote"]:
            raise EyesetError(
                f"The workspace has no {f'DVC remote `{name}`' if name else 'default DVC remote'}. "
                "Add one with `dvc remote add -d storage URL`, and commit .dvc/config."
            )
        return cls(str(name), dict(config["remote"][name]))

    @classmethod
    def of_release(cls, repository: Repository, release: Version, url: str | None = None) -> Self:
        """Where a release's data is now: the newest settings of its remote count."""
        name, home = str(release.remote), (repository.local_path or Path()) / ".dvc"
        revisions = ("HEAD", f"refs/tags/{release.reference.tag}")
        now, then = repository.read(*(f"{revision}:.dvc/config" for revision in revisions))
        shared = settings_in(now, name) or settings_in(then, name)
        if is_relative(shared.get("url", "/")):
            shared["url"] = str((home / Path(shared["url"]).expanduser()).resolve())
        own = _dvc_config(None)["remote"].get(name, {})
        local = _dvc_config(str(home))["remote"] if repository.local_path else {}
        settings = {"url": url} if url else {**own, **shared, **local.get(name, {})}
        if "url" not in settings:
            raise EyesetError(
                f"{repository.public_url} does not say where its DVC remote `{name}` is. "
                "Ask its owner, and give the address as --remote URL."
            )
        return cls(name, settings)

    @cached_property
    def _store(self) -> tuple[Any, str]:
        from dvc.fs import get_cloud_fs

        kind, options, root = get_cloud_fs({}, **self._settings)
        if options.get("version_aware") or options.get("worktree"):
            raise EyesetError("it is version-aware, and releases need a plain remote")
        return kind(**options), root

    def address(self, md5: str) -> str:
        return f"{self.url.rstrip('/')}/files/md5/{md5[:2]}/{md5[2:]}"

    def size(self, md5: str) -> int | None:
        """None if the object is not there."""
        try:
            with self._object(md5) as (system, path):
                return system.info(path)["size"]
        except MissingError:
            return None

    def read(self, md5: str, start: int | None = None, end: int | None = None) -> bytes:
        with self._object(md5) as (system, path):
            data = system.fs.cat_file(path, start=start, end=end)
        self.bytes_read += len(data)
        return data

    def chunks(self, md5: str, start: int, end: int) -> Iterator[bytes]:
        for at in range(start, end, CHUNK):
            yield (data := self.read(md5, at, min(at + CHUNK, end)))
            if len(data) < CHUNK:
                return

    def write(self, md5: str, source: Path) -> None:
        with self._object(md5) as (system, path):
            if system.protocol == "local":
                # DVC's own temporary file has a random name, so nothing would ever remove it.
                with source.open("rb") as original, replacing(Path(path)) as file:
                    shutil.copyfileobj(original, file, CHUNK)
            else:
                system.makedirs(system.parent(path), exist_ok=True)
                system.put_file(str(source), path)

    def delete(self, md5: str) -> None:
        with self._object(md5) as (system, path):
            system.rm_file(path)

    @contextmanager
    def _object(self, md5: str) -> Iterator[tuple[Any, str]]:
        try:
            system, root = self._store
            yield system, system.join(root, "files", "md5", md5[:2], md5[2:])
        except FileNotFoundError:
            raise MissingError(f"{self.address(md5)} is not there.") from None
        except Exception as error:  # each kind of remote has exceptions of its own
            cause = " ".join(str(error).split()).removesuffix(".") or type(error).__name__
            raise EyesetError(f"Cannot use the remote {self.url}: {cause}.") from None
