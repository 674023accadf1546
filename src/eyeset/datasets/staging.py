"""An output appears whole or not at all, and replaces only an earlier output of its kind."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from eyeset.datasets.disk import exchange, flush, partial_of, unwritable, writing
from eyeset.datasets.interrupts import uninterrupted
from eyeset.datasets.locking import LOCK, BusyError, claimed
from eyeset.datasets.manifest import FILE_NAME, EditedError, ForeignError, Kind, Manifest, files_in
from eyeset.errors import EyesetError, some

_OLD = "old"
_LEFT_BY_TOOLS = {".gitignore", ".DS_Store", "Thumbs.db"}
# What a release is described by. `pull` lays them beside the dataset's own files.
RECORD, CARD, CROISSANT = "release.json", "README.md", "croissant.json"


@dataclass(frozen=True)
class Job:
    """The making of one output, with any others that it makes on the way."""

    started: float = field(default_factory=time.monotonic)
    checkpoints: set[Path] = field(default_factory=set)  # kept until the output is in place


JOB: ContextVar[Job | None] = ContextVar("job", default=None)


@contextmanager
def staged(out: Path, kind: Kind, inputs: Iterable[Path]) -> Iterator[Path]:
    """An empty folder that becomes `out` if the block ends without an error."""
    target = out.resolve()
    for source in inputs:
        if target.is_relative_to(source.resolve()) or source.resolve().is_relative_to(target):
            raise EyesetError(
                f"The output {out} overlaps the input {source}, and inputs are never changed. "
                "Choose another --out."
            )
    check_replaceable(out, kind)
    _check_movable(out)
    with _job(), claimed(partial_of(target), out):
        # Named afresh, since workers of a killed run may still be writing to theirs.
        new = partial_of(target) / f"new-{secrets.token_hex(4)}"
        try:
            with writing(out):
                _clear(target)
                new.mkdir()
            with writing(out, reads=True):
                yield new
            with writing(out):
                flush(new, *new.rglob("*"))
                check_replaceable(out, kind)
                _swap(new, target)
        finally:
            _clear(target)


def recover(out: Path) -> None:
    """Clear up after a command that was killed while writing `out`, as a rerun would."""
    if (work := partial_of(out.resolve())).exists():
        with suppress(BusyError), claimed(work, out):
            _clear(out.resolve())


def discard(folder: Path) -> None:
    """Manifests go first, so that what is half deleted does not open."""
    with suppress(OSError):
        for manifest in [*folder.rglob(FILE_NAME)]:
            manifest.unlink()
    shutil.rmtree(folder, ignore_errors=True)


def check_replaceable(out: Path, kind: Kind) -> None:
    """Refuse an `out` that holds anything but an earlier output of this kind."""
    if not out.exists():
        return
    if not out.is_dir():
        raise EyesetError(f"{out} is a file. The output is a folder: choose another --out.")
    present = {name for name in files_in(out) if Path(name).name not in _LEFT_BY_TOOLS}
    if not present:
        return
    if not (earlier := _claimed_by(out)):
        raise EyesetError(
            f"{out} exists and is not an eyeset output, so it is left alone. Choose another --out."
        )
    if earlier.kind != kind:
        raise EyesetError(f"{out} is an eyeset {earlier.kind}; a {kind} will not replace it.")
    pulled = (RECORD, CARD, CROISSANT) if RECORD in present else ()
    if foreign := sorted(present - {FILE_NAME, *earlier.files, *pulled}):
        raise EyesetError(
            f"{out} holds files that eyeset did not write: {some(foreign)}. Move them first."
        )


def _claimed_by(out: Path) -> Manifest | None:
    """An edited manifest will do: building again is the cure for one."""
    try:
        return Manifest.read(out) if (out / FILE_NAME).is_file() else None
    except EditedError as error:
        return error.claimed
    except ForeignError:
        return None


def _check_movable(out: Path) -> None:
    """Refuse before the work, and not after it, an output that could not be replaced."""
    if os.path.ismount(out.resolve()):
        raise EyesetError(f"{out} is a mount point, so it cannot be replaced. Name a folder in it.")
    for folder, _, _ in os.walk(out):
        if not os.access(folder, os.W_OK):
            read_only = os.statvfs(folder).f_flag & os.ST_RDONLY
            raise unwritable(Path(folder), errno.EROFS if read_only else errno.EACCES)


@contextmanager
def _job() -> Iterator[None]:
    if JOB.get():
        yield
        return
    setting = JOB.set(job := Job())
    try:
        yield
    finally:
        JOB.reset(setting)
    for folder in job.checkpoints:
        discard(folder)


def _swap(new: Path, target: Path) -> None:
    if not target.exists():
        new.rename(target)
    elif not exchange(new, target):
        target.rename(partial_of(target) / _OLD)
        new.rename(target)
    flush(target.parent)


@uninterrupted()
def _clear(target: Path) -> None:
    """Empty the work folder, first undoing a swap that stopped between its two renames."""
    work = partial_of(target)
    if (work / _OLD / FILE_NAME).exists() and not target.exists():
        (work / _OLD).rename(target)
    for leftover in work.iterdir():
        if leftover.name != LOCK:
            discard(leftover)
