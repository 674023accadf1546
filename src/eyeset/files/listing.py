"""The files of a folder or a zip archive. Nothing is ever extracted."""

import os
import re
import struct
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO

from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError
from eyeset.files import limits
from eyeset.files.file import File, natural
from eyeset.files.limits import UnusableError

_CLUTTER = re.compile(r"(^|/)(\.|__MACOSX/|@eaDir/|~\$|(thumbs\.db|desktop\.ini)$)", re.I)
_CLUTTER_REASON = "is hidden, or was left by the operating system"
_LEAVES_THE_ARCHIVE = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")


@dataclass
class Listing:
    files: list[File] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)


def list_files(path: Path, prefix: str = "") -> Listing:
    """Everything in a folder or archive, in natural order, under names that begin with `prefix`."""
    if not path.exists():
        raise EyesetError(f"{path} does not exist.")
    if not path.is_dir() and not (path.is_file() and zipfile.is_zipfile(path)):
        raise EyesetError(f"{path} is neither a folder nor a whole zip archive.")
    listing = Listing()
    for item in _walk(path) if path.is_dir() else _entries(path):
        if isinstance(item, Rejection):
            listing.rejections.append(item._replace(source=prefix + tidy(item.source)))
        elif _CLUTTER.search(item.name):
            listing.rejections.append(Rejection(prefix + tidy(item.name), _CLUTTER_REASON, False))
        else:
            listing.files.append(File(prefix + tidy(item.name), item.store, item.key))
    listing.files.sort(key=lambda file: natural(file.name))
    return listing


def loose_file(path: Path) -> File:
    if not path.is_file():
        raise EyesetError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    return File(tidy(path.name), _Folder(path.parent), path.name)


def tidy(name: str) -> str:
    """A name that is valid text."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


class _Folder:
    def __init__(self, root: Path) -> None:
        self._root = f"{root}/"

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return _Folder, (Path(self._root),)

    def size(self, key: str) -> int:
        return os.stat(self._root + key).st_size  # noqa: PTH116 (a Path a file is slow)

    def open(self, key: str) -> IO[bytes]:
        return open(self._root + key, "rb", buffering=0)  # noqa: PTH123


def _walk(root: Path) -> Iterator[File | Rejection]:
    """Links are followed last, so that a folder is read once and under its own name."""
    store, seen, waiting = _Folder(root), set(), deque([""])
    while waiting:
        folder = waiting.popleft()
        if (real := (root / folder).resolve()) in seen or real in root.resolve().parents:
            yield Rejection(folder.rstrip("/"), "is a link back into this source", False)
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
        except OSError as error:
            yield Rejection(folder or ".", f"cannot be read: {error.strerror}")
            continue
        for entry in entries:
            name = folder + entry.name
            if entry.is_symlink() and not Path(entry).exists():
                yield Rejection(name, "is a link to nothing")
            elif entry.is_file():
                yield File(name, store, name)
            elif not entry.is_dir():
                yield Rejection(name, "is not an ordinary file", False)
            elif entry.name.startswith("."):
                yield Rejection(name, _CLUTTER_REASON, False)
            else:
                (waiting.append if entry.is_symlink() else waiting.appendleft)(name + "/")


class _Archive:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path = path
        self._opened = {os.getpid(): archive}  # by process: forks would share a position

    def __reduce__(self) -> tuple[Callable[..., "_Archive"], tuple[Path, int]]:
        return _archive_at, (self._path, self._path.stat().st_mtime_ns)

    def size(self, key: zipfile.ZipInfo) -> int:
        return key.file_size

    def open(self, key: zipfile.ZipInfo) -> IO[bytes]:
        if (archive := self._opened.get(os.getpid())) is None:
            archive = self._opened[os.getpid()] = zipfile.ZipFile(self._path)
        return archive.open(key)


@lru_cache(2)
def _archive_at(path: Path, _modified: int) -> _Archive:
    """A worker reads an archive's listing once, not with every batch."""
    return _Archive(path, zipfile.ZipFile(path))


def _entries(path: Path) -> Iterator[File | Rejection]:
    archive = _open_archive(path)
    store, named = _Archive(path, archive), {}
    for info in archive.infolist():
        name = _entry_name(info)
        if _LEAVES_THE_ARCHIVE.search(name):
            yield Rejection(name.rpartition("/")[2], "has a path that leads out of the archive")
        elif name in named:
            yield Rejection(name, "is in the archive twice; the first is read")
        elif name and not name.endswith("/"):
            named[name] = info
    tops = {name.partition("/")[:2] for name in named if not _CLUTTER.search(name)}
    wrapper = "".join(*tops) if len(tops) == 1 and all(slash for _, slash in tops) else ""
    yield from (File(name.removeprefix(wrapper), store, info) for name, info in named.items())


def _entry_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


def _open_archive(path: Path) -> zipfile.ZipFile:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 66_000, 0))
        _, zip64, record = stream.read().rpartition(b"PK\x06\x06")
    # Only a zip64 archive can be over the limit, and its last record says so without a listing.
    is_record = zip64 and record[52:56] == b"PK\x06\x07"
    if is_record and (count := struct.unpack_from("<Q", record, 28)[0]) > limits.ARCHIVE_ENTRIES:
        raise EyesetError(
            f"{path} has {count:,} entries, over the limit of {limits.ARCHIVE_ENTRIES:,}. "
            "Unpack it and ingest the folder."
        )
    try:
        archive = zipfile.ZipFile(path)
        limits.check_bytes(sum(info.file_size for info in archive.infolist()), limits.ARCHIVE_BYTES)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise EyesetError(f"{path} is a damaged zip archive.") from None
    except UnusableError as error:
        raise EyesetError(f"{path}, once unpacked, {error}.") from None
    if any(info.flag_bits & 1 for info in archive.infolist()):
        raise EyesetError(f"{path} needs a password. Unpack it and ingest the folder.")
    return archive
