"""Worker processes, for work that holds Python's interpreter lock."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any

from threadpoolctl import threadpool_limits

from eyeset.errors import EyesetError
from eyeset.steps.crew import Crew, Done, Work, threads, timed


def can_fork() -> bool:
    """A fork copies the locks that other threads hold, and neither OpenMP nor CUDA survives it."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone and "torch" not in sys.modules


@contextmanager
def forks(work: Work, count: int) -> Iterator[Crew]:
    """Each worker has a pipe of its own, so that one which dies in mid-answer is noticed.

    The standard library's pools share one pipe, and then wait for ever.
    """
    idle = SimpleQueue[_Worker]()

    def do(batch: list[Any]) -> Done:
        worker = idle.get()
        try:
            return worker.do(batch)
        finally:
            idle.put(worker)

    with threads(do, count) as crew, ExitStack() as started:
        for _ in range(count):
            worker = _Worker(work)
            started.callback(worker.stop)
            idle.put(worker)
        yield crew


class _Worker:
    def __init__(self, work: Work) -> None:
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, theirs), daemon=True)
        # Ctrl-C is the parent's to answer. The worker inherits the block, and keeps it.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._process.start()
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def do(self, batch: list[Any]) -> Done:
        try:
            self._pipe.send(batch)
            answer = self._pipe.recv()
        except (EOFError, OSError):
            raise EyesetError(
                "A worker process died. If memory ran out, try fewer --workers."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(work: Work, pipe: Connection) -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a context for every core would fill the GPU
    threadpool_limits(1)  # the workers already take every core
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while batch := pipe.recv():
            try:
                answer: Done | Exception = timed(work, batch)
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = error
            pipe.send(answer)


def _end_with_parent() -> None:
    """An orphan would hold the output's lock, and go on writing there."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)
