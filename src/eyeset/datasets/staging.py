"""An output appears whole or not at all, and replaces only an earlier output of its kind."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from eyeset.datasets.manifest import FILE_NAME, EditedError, ForeignError, Kind, Manifest, files_in
from eyeset.errors import EyesetError, some

_LEFT_BY_TOOLS = {".gitignore", ".DS_Store", "Thumbs.db"}
# What a release is described by. `pull` lays them beside the dataset's own files.
RECORD, CARD, CROISSANT = "release.json", "README.md", "croissant.json"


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
    work = target.with_name(f".{target.name}.eyeset-partial")
    new, old = work / "new", work / "old"
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise EyesetError(f"Another command is writing {out}.") from None
    try:
        with lock:
            _restore(old, target)
            for leftover in (new, old):
                shutil.rmtree(leftover, ignore_errors=True)
            new.mkdir()
            yield new
            check_replaceable(out, kind)
            if target.exists():
                target.rename(old)
            new.rename(target)
    finally:
        _restore(old, target)
        shutil.rmtree(work, ignore_errors=True)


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


def _restore(old: Path, target: Path) -> None:
    """Undo a swap that stopped between its two renames."""
    if old.exists() and not target.exists():
        old.rename(target)
