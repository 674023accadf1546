"""One writer at a time, by locks that die with their process."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from eyeset.datasets.disk import writing
from eyeset.datasets.interrupts import uninterrupted
from eyeset.errors import EyesetError

LOCK = "lock"


class BusyError(EyesetError):
    """Another command holds the lock."""


@contextmanager
def claimed(work: Path, place: Path) -> Iterator[None]:
    """The right to write `place`, and a folder to work in, which is removed if it is left empty."""
    held = ExitStack()
    try:
        with uninterrupted(), writing(place):
            held.callback(_remove_if_empty, work)
            while not _lock(work / LOCK, place, held):
                pass
        yield
    finally:
        with uninterrupted():
            held.close()


@contextmanager
def waiting_for(entry: Path) -> Iterator[None]:
    """The right to write an entry of the cache, once whoever has it is done."""
    lock = FileLock(f"{entry}.lock")
    with writing(entry):
        entry.parent.mkdir(parents=True, exist_ok=True)
        held = lock.acquire()
    with held, writing(entry, reads=True):
        yield


def _lock(path: Path, place: Path, held: ExitStack) -> bool:
    """False if its last holder removed the file meanwhile: a lock on that keeps nobody out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as attempt:
            opened = attempt.enter_context(path.open("ab"))
            attempt.enter_context(FileLock(path).acquire(blocking=False))
            if current := os.path.samestat(os.fstat(opened.fileno()), path.stat()):
                attempt.callback(path.unlink, missing_ok=True)
                held.push(attempt.pop_all())
            return current
    except FileNotFoundError:
        return False
    except Timeout:
        raise BusyError(f"Another command is writing {place}. Wait for it to end.") from None


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
