"""What a case has at hand: inputs, a scratch folder, and ways to run things."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.case import Facts
from benchmarks.speed.environments import ROOT, programs_of
from benchmarks.speed.inputs import FEWEST, SMALL, Eyes, Inputs
from benchmarks.speed.process import Process, Run

CORES = 2
HOME = Path(os.environ.get("EYESET_BENCH_HOME") or ROOT / ".bench_cache")

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
ONE_THREAD = dict.fromkeys(_THREADS, "1")
_SETTINGS = {
    "DVC_NO_ANALYTICS": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    **{f"GIT_{role}_NAME": "eyeset benchmarks" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "benchmarks@example.com" for role in ("AUTHOR", "COMMITTER")},
}


class Side(NamedTuple):
    """A run of a program or a command, as one side of a comparison."""

    own: Facts  # wall and CPU time of the work
    whole: Facts  # the process's usage, had it done the work once
    made: list[np.ndarray]

    @classmethod
    def of(cls, *runs: Run) -> "Side":
        """Whole commands, one after another."""
        total = {clock: sum(run.usage[clock] for run in runs) for clock in ("wall", "cpu")}
        return cls(total, total | {"peak": max(run.peak for run in runs)}, [])


class Bench:
    def __init__(self, home: Path, scratch: Path, quick: bool = False) -> None:
        self.home, self.quick, self.inputs = home, quick, Inputs(home / "inputs")
        self.kernels = home / "kernels"
        self._lasting, self._passing = scratch, scratch / "case"
        self._shared: dict[object, Any] = {}
        self._passing.mkdir()

    def sized(self, eyes: Eyes) -> Eyes:
        if not self.quick:
            return eyes
        frame = {"width": min(eyes.width, SMALL.width), "height": min(eyes.height, SMALL.height)}
        return replace(eyes, rows=min(eyes.rows, FEWEST), **frame)

    def folder(self, lasting: bool = False) -> Path:
        """An empty folder, which goes with the case or, if `lasting`, with the run."""
        return Path(mkdtemp(dir=self._lasting if lasting else self._passing))

    def tidy(self) -> None:
        shutil.rmtree(self._passing)
        self._passing.mkdir()
        os.sync()  # or the next case would wait for this one's writes

    def shared(self, make: Callable[..., Any], *arguments: object) -> Any:
        """`make(self, *arguments)`, worked out once in a run."""
        if (make, arguments) not in self._shared:
            self._shared[make, arguments] = make(self, *arguments)
        return self._shared[make, arguments]

    def start(
        self,
        *command: object,
        peer: str | None = None,
        inside: Path | None = None,
        cores: int = CORES,
        **variables: str,
    ) -> Process:
        """A command from eyeset's environment or a peer's, with only its kernels cached."""
        programs = programs_of(peer, self.home / "peers") if peer else Path(sys.executable).parent
        unset = (*_THREADS, "EYESET_WORKERS", "EYESET_SCHEDULER")
        own = {name: value for name, value in os.environ.items() if name not in unset}
        places = {
            "PATH": f"{programs}{os.pathsep}{own['PATH']}",
            "PYTHONPATH": os.pathsep.join(filter(None, (own.get("PYTHONPATH"), str(ROOT)))),
            "XDG_CACHE_HOME": str(self.folder()),
            "NUMBA_CACHE_DIR": str(self.kernels),
            "DVC_SITE_CACHE_DIR": str(self._lasting / "dvc"),
        }
        return Process(
            command, inside or self._passing, own | _SETTINGS | places | variables, cores
        )

    def run(
        self,
        *command: object,
        statuses: Collection[int] = (0,),
        fresh: Path | None = None,
        **options: Any,
    ) -> Run:
        """The same, to its end. A run that had to compile is done again, without `fresh`."""
        for _ in range(2):
            if fresh and fresh.exists():
                shutil.rmtree(fresh)
            compiled = self._kernels()
            with self.start(*command, **options) as process:
                run = process.finish(statuses)
            if self._kernels() == compiled:
                break
        return run

    def program(self, name: str, *arguments: object, rounds: int = 1, **options: Any) -> Side:
        """A function of `programs/`, with its libraries held to one thread."""
        out = self.folder() / "made.npz"
        job = json.dumps([name, rounds, out, *arguments], default=str)
        run = self.run("python", "-m", "benchmarks.speed.programs", job, **ONE_THREAD, **options)
        own, extra = json.loads(run.printed.splitlines()[-1])
        whole = run.usage | {clock: run.usage[clock] - extra[clock] for clock in extra}
        with np.load(out) as made:
            return Side(own, whole, list(made.values()))

    def arrays(self, **arrays: Any) -> Path:
        """A file in which a program finds `arrays`."""
        path = self.folder() / "arrays.npz"
        np.savez(path, **arrays)
        return path

    def _kernels(self) -> set[tuple[Path, float]]:
        return {(path, path.stat().st_mtime) for path in self.kernels.glob("*/*.nbi")}
