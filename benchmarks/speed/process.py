"""A process whose wall time, CPU time and peak memory are taken."""

import os
import signal
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple, Self

from benchmarks.speed.case import CaseError, Facts

_LAUNCHER = Path(__file__).with_name("launcher.py")
_LONGEST = 400  # seconds


class Run(NamedTuple):
    wall: float
    cpu: float  # of the process and all its children
    peak: float  # bytes, of the largest of them
    printed: str

    @property
    def usage(self) -> Facts:
        return {"wall": self.wall, "cpu": self.cpu, "peak": self.peak}


class Process:
    """It starts at once, and does not outlive its `with`."""

    def __init__(
        self, command: Sequence[object], folder: Path, variables: Mapping[str, str], cores: int
    ) -> None:
        self._command = [str(word) for word in command]
        self._report, self._errors = TemporaryFile("w+"), TemporaryFile("w+")  # noqa: SIM115
        report = self._report.fileno()
        self._launcher = subprocess.Popen(
            [sys.executable, "-IS", _LAUNCHER, str(report), str(cores), *self._command],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            pass_fds=[report],
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._launcher, self._report, self._errors:
            if self._launcher.poll() is None:
                os.killpg(self._launcher.pid, signal.SIGKILL)

    def next_line(self) -> str:
        return self._launcher.stdout.readline() or self.finish().printed

    def finish(self, statuses: Collection[int] = (0,)) -> Run:
        printed, _ = self._launcher.communicate(timeout=_LONGEST)
        self._report.seek(0)
        self._errors.seek(0)
        if (status := self._launcher.returncode) not in statuses:
            said = (self._errors.read() or printed)[-2000:]
            raise CaseError(f"`{' '.join(self._command)}` exited with {status}:\n{said}")
        return Run(*map(float, self._report.read().split()), printed)

    def interrupt(self) -> Run:
        os.killpg(self._launcher.pid, signal.SIGINT)
        return self.finish((0, 128 + signal.SIGINT))
