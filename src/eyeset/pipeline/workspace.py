"""Making a workspace, and finding the one that we are in."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from eyeset.datasets.starter import starter_file
from eyeset.errors import EyesetError, some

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
    if taken := [
        name for name in STARTER_FILES if name != ".gitignore" and (folder / name).exists()
    ]:
        raise EyesetError(f"{folder} already has {some(taken)}, and init overwrites nothing.")
    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        new_repository = not Path(".git").exists()
        if new_repository:
            git("init", "--quiet")
        for name in STARTER_FILES:
            path = Path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            earlier = path.read_bytes() + b"\n" if path.exists() else b""
            path.write_bytes(earlier + starter_file(name).read_bytes())
        plan()
        git("add", "--", *STARTER_FILES, "curation/suites", "fingerprints.json")
        return new_repository and _first_commit()


def _first_commit() -> bool:
    """`dvc exp run` needs a commit, and git makes none for a user who has given it no name."""
    try:
        git("commit", "--quiet", "--message", "Start an eyeset workspace")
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


def git(*arguments: str, inside: Path = Path(), feed: bytes = b"") -> bytes:
    """What git prints."""
    if not shutil.which("git"):
        raise EyesetError("git is needed, and is not installed.")
    done = subprocess.run(["git", *arguments], cwd=inside, input=feed, capture_output=True)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise EyesetError(f"`git {arguments[0]}` failed: {said}")
    return done.stdout
