"""Running git."""

import os
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

from eyeset.datasets.interrupts import uninterrupted
from eyeset.errors import EyesetError

# Killed halfway, these leave lock files that stop every later git command.
_BRIEF_WRITERS = ("init", "add", "commit", "tag")


def git(*arguments: str, inside: Path = Path(), feed: bytes = b"") -> bytes:
    """What git prints."""
    if not shutil.which("git"):
        raise EyesetError("git is needed, and is not installed.")
    writes = arguments[0] in _BRIEF_WRITERS
    with uninterrupted() if writes else nullcontext():
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=inside,
            input=feed,
            capture_output=True,
            # Out of reach of a scheduler that kills our group. On a terminal it stays, since
            # signing may ask there for a passphrase.
            start_new_session=writes and not os.isatty(0),
            restore_signals=False,  # past a limit on file size, it fails and is not killed
        )
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise EyesetError(f"`git {arguments[0]}` failed: {said}")
    return done.stdout


def commit(message: str, *paths: Path) -> None:
    """Commit these paths alone, or else all that is staged. With no change, nothing is done."""
    names = [str(path) for path in paths]
    if names:
        git("add", "--force", "--", *names)
    if git("diff", "--cached", "--name-only", "--", *names):
        git("commit", "--quiet", "--message", message, "--", *names)
