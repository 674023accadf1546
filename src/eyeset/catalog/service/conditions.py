"""Visitors' SQL conditions, run in processes that can be killed.

DuckDB's own limits do not reach into a function call, where one `repeat` can take gigabytes.
"""

import base64
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue

import numpy as np

from eyeset.errors import EyesetError

SECONDS, MEGABYTES, LONGEST = 3.0, 1024, 4000
_WORKERS = 2


class Conditions:
    def __init__(self) -> None:
        self._all = [_Worker() for _ in range(_WORKERS)]
        self._idle = LifoQueue[_Worker]()
        for worker in self._all:
            self._idle.put(worker)

    def rows(self, index: Path, condition: str, count: int) -> np.ndarray:
        """Which of the `count` rows of an index.parquet meet the condition."""
        if len(condition) > LONGEST:
            raise EyesetError(f"A condition may have {LONGEST:,} characters at most.")
        worker = self._idle.get()
        try:
            answer = worker.ask({"index": str(index), "condition": condition, "count": count})
        finally:
            self._idle.put(worker)
        if "error" in answer:
            raise EyesetError(f"Cannot use this condition. {answer['error']}")
        bits = np.frombuffer(base64.b64decode(answer["rows"]), np.uint8)
        return np.unpackbits(bits, count=count).view(bool)

    def close(self) -> None:
        for worker in self._all:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: dict[str, object]) -> dict[str, str]:
        process = self._started()
        assert process.stdin and process.stdout
        timer = threading.Timer(SECONDS, process.kill)
        timer.start()
        process.stdin.write(json.dumps(question).encode() + b"\n")
        process.stdin.flush()
        line = process.stdout.readline()
        timer.cancel()
        if not line.endswith(b"\n"):
            self.close()
            return {"error": f"It needs more than {SECONDS:g} s, or {MEGABYTES:,} MB."}
        return json.loads(line)

    def close(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
        self._process = None

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("sandbox.py")), str(MEGABYTES)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # It gets none of the service's secrets.
                env={
                    "OPENBLAS_NUM_THREADS": "1",
                    "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
                },
                start_new_session=True,
            )
            assert self._process.stdout
            self._process.stdout.readline()  # its start does not count against a condition
        return self._process
