"""Writing so that a kill, a power cut or a full disk leaves the old contents or the new."""

import ctypes
import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from eyeset.errors import EyesetError

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FORBIDDEN = (errno.EACCES, errno.EPERM, errno.EROFS)
_FEW_FILES = 64  # past this, flushing the whole file system once is quicker
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2

_libc = ctypes.CDLL(None)


def unwritable(place: Path, code: int) -> EyesetError:
    cure = "Make room" if code in _FULL else "Make it writable"
    return EyesetError(f"Cannot write {place}: {os.strerror(code)}. {cure}, and run this again.")


def partial_of(path: Path) -> Path:
    """Where `path` is put together. The name is fixed, so a rerun finds what a kill has left."""
    return path.with_name(f".{path.name}.eyeset-partial")


@contextmanager
def writing(place: Path, *, reads: bool = False) -> Iterator[None]:
    """Name `place` if the disk refuses. A block that also `reads` may be forbidden an input."""
    try:
        yield
    except EyesetError:
        raise
    except Exception as error:
        # Libraries have errors of their own, but all quote the system's words.
        for code in _FULL if reads else (*_FULL, *_FORBIDDEN):
            if os.strerror(code) in str(error):
                raise unwritable(place, code) from None
        raise


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """An empty file that becomes `path` if the block ends without an error."""
    partial = partial_of(path)
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def flush(*paths: Path) -> None:
    """Wait until these files and folders, which share a file system, are on the disk."""
    at_once = len(paths) > _FEW_FILES and hasattr(_libc, "syncfs")
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            if at_once and _libc.syncfs(descriptor) == 0:
                return
            os.fsync(descriptor)
        except OSError as error:
            if error.errno != errno.EINVAL:  # some network file systems cannot flush a folder
                raise
        finally:
            os.close(descriptor)


def exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step. False where that cannot be done, as on NFS or off Linux."""
    names = (_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other))
    return hasattr(_libc, "renameat2") and _libc.renameat2(*names, _RENAME_EXCHANGE) == 0
