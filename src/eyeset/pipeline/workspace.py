"""Making a workspace, and finding the one that we are in."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, contextmanager
from pathlib import Path

from eyeset.datasets.disk import partial_of, write_whole, writing
from eyeset.datasets.interrupts import uninterrupted
from eyeset.datasets.locking import claimed
from eyeset.datasets.starter import starter_file
from eyeset.errors import EyesetError, some
from eyeset.pipeline.git import commit, git

STARTER_FILES = (
    "dvc.yaml",
    "params.yaml",
    ".gitignore",
    ".dvcignore",
    ".dvc/config",
    ".dvc/plots.html",
    ".dvc/.gitignore",
    "curation/suites/every-dataset.json",
    *(f"{folder}/README.md" for folder in ("datasets", "generators", "curation", "training")),
)


def create(folder: Path) -> bool:
    """Make a workspace in `folder`, overwriting nothing. Returns whether it was committed."""
    from eyeset.pipeline.stages import plan

    if folder.is_file():
        raise EyesetError(f"{folder} is a file, not a folder.")
    # While this is there, the starter files are an unfinished init's, and not somebody's.
    work = partial_of(folder / "init")
    begun, no_repository = work / "begun", work / "no-repository"
    taken = [
        name
        for name in STARTER_FILES
        if name != ".gitignore" and (folder / name).exists()
        if not (begun.exists() and (folder / name).read_bytes() == starter_file(name).read_bytes())
    ]
    with claimed(work, folder), writing(folder):
        if taken:
            raise EyesetError(f"{folder} already has {some(taken)}, and init overwrites nothing.")
        if not (folder / ".git").exists():
            no_repository.touch()
        begun.touch()
        is_new = no_repository.exists()
        with chdir(folder):
            if is_new:
                git("init", "--quiet")
            _write_starter_files()
            plan()
            git("add", "--", *STARTER_FILES, "curation/suites", "fingerprints.json")
            committed = is_new and _first_commit()
        with uninterrupted():
            no_repository.unlink(missing_ok=True)
            begun.unlink()
    return committed


def _write_starter_files() -> None:
    """A .gitignore that is already there is added to."""
    for path in map(Path, STARTER_FILES):
        starter = starter_file(str(path)).read_bytes()
        if not path.exists():
            write_whole(path, starter)
        elif not (earlier := path.read_bytes()).endswith(starter):
            write_whole(path, earlier + b"\n" + starter)


def _first_commit() -> bool:
    """`dvc exp run` needs a commit, and git makes none for a user who has given it no name."""
    try:
        commit("Start an eyeset workspace")
    except EyesetError:
        return False
    return True


def enclosing() -> Path | None:
    """The top of the workspace that holds the current folder."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "dvc.yaml").exists() and (folder / "params.yaml").exists():
            return folder
    return None


@contextmanager
def entered() -> Iterator[None]:
    """Work from the top of the workspace that holds the current folder."""
    if not (root := enclosing()):
        raise EyesetError("This folder is not in a workspace. `eyeset init DIR` makes one.")
    with chdir(root):
        yield


def sole_publisher() -> AbstractContextManager[None]:
    """Keeps two commands from recording releases or withdrawals over each other."""
    return claimed(partial_of(Path("releases")), Path("releases"))
