"""Making a workspace, and finding the one that we are in."""

import shutil
import subprocess
import sys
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
            run_tool("git", "init", "--quiet")
        for name in STARTER_FILES:
            path = Path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            earlier = path.read_bytes() + b"\n" if path.exists() else b""
            path.write_bytes(earlier + starter_file(name).read_bytes())
        plan()
        run_tool("git", "add", "--", *STARTER_FILES, "curation/suites", "fingerprints.json")
        return new_repository and _first_commit()


def _first_commit() -> bool:
    """`dvc exp run` needs a commit, and git makes none for a user who has given it no name."""
    try:
        run_tool("git", "commit", "--quiet", "--message", "Start an eyeset workspace")
    except EyesetError:
        return False
    return True


@contextmanager
def entered() -> Iterator[None]:
    """Work from the top of the workspace that holds the current folder."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "dvc.yaml").exists() and (folder / "params.yaml").exists():
            with chdir(folder):
                yield
            return
    raise EyesetError("This folder is not in a workspace. `eyeset init DIR` makes one.")


def run_tool(tool: str, *arguments: str) -> str:
    """What git or DVC prints. DVC is the one that was installed with eyeset."""
    if tool != "dvc" and not shutil.which(tool):
        raise EyesetError(f"{tool} is needed, and is not installed.")
    command = [sys.executable, "-m", "dvc"] if tool == "dvc" else [tool]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise EyesetError(f"`{tool} {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout
