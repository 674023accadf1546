"""The one parallel map, and the progress bar that goes with long work."""

import os
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import cv2
from tqdm import tqdm

from eyeset.steps.cluster import CLUSTER, cluster
from eyeset.steps.crew import Crew, Done, Work, threads, timed
from eyeset.steps.forks import can_fork, forks
from eyeset.steps.heap import keep_freed_frames

T = TypeVar("T")
R = TypeVar("R")

WORKERS: ContextVar[int | None] = ContextVar("workers", default=None)

_ALONE_SECONDS = 0.05  # a job that is done by then is not worth a fork


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # its monitor is a thread, and would rule out forking


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a bar on a terminal once they have taken a second."""
    return _Bar(
        items, label, total, leave=False, delay=1, disable=None, dynamic_ncols=True, miniters=1
    )


def parallel_map(
    work: Callable[[T], R], items: Collection[T], label: str, portable: bool = False
) -> Iterable[R]:
    """`work` on each item, in order, with only a few results held at a time.

    Workers are threads, unless the work is `portable`. That promises that it changes nothing in
    the caller's memory, and that it, the items and the results can be pickled. It then runs on
    the cluster if there is one, where its results should be small, and otherwise in forked
    processes where that is safe.
    """
    return progress(in_batches(partial(map, work), items, label, portable), label, len(items))


def elsewhere(work: Callable[[], R], label: str) -> R:
    """Portable `work`, on a worker if there is a cluster: pixels stay off the client."""
    [result] = in_batches(lambda _: [work()], [None], label, portable=True)
    return result


def in_batches(work: Work, items: Iterable[Any], label: str, portable: bool) -> Iterator[Any]:
    """`parallel_map`, for work that takes a batch at once or items whose number is not known."""
    total = len(items) if isinstance(items, Collection) else 0
    waiting, workers = iter(items), WORKERS.get() or _cores()
    if portable and (client := CLUSTER.get()):
        with cluster(client, work, label) as crew:
            yield from _in_order(crew, waiting, total)
        return
    keep_freed_frames()
    with _one_opencv_thread():
        if workers == 1:
            yield from chain.from_iterable(work([item]) for item in waiting)
            return
        # The first items load what the rest need, so that forks share it.
        first = _for_a_moment(work, waiting) if portable else []
        workers = max(min(workers, total - len(first)), 1)
        work = _alone(work) if workers > 1 else work
        forked = portable and workers > 1 and can_fork()
        crew_for = forks(work, workers) if forked else threads(partial(timed, work), workers)
        with crew_for as crew:
            yield from _in_order(crew, waiting, total, first)


def _in_order(
    crew: Crew, waiting: Iterator[Any], total: int, first: Iterable[Any] = ()
) -> Iterator[Any]:
    """Quick items go in batches: handing one over can cost as much as doing it."""
    pending, size = deque[Callable[[], Done]](), 1
    while True:
        while len(pending) < 3 * crew.size() and (batch := list(islice(waiting, size))):
            pending.append(crew.start(batch))
        yield from first
        if not pending:
            return
        first, seconds = pending.popleft()()
        fitting = int(len(first) * crew.batch_seconds / (seconds + 1e-6))
        size = max(min(fitting, 4 * len(first), crew.largest_batch, total // (8 * crew.size())), 1)


def _for_a_moment(work: Work, waiting: Iterator[Any]) -> list[Any]:
    results, end = list[Any](), time.perf_counter() + _ALONE_SECONDS
    for item in waiting:
        results += work([item])
        if time.perf_counter() > end:
            break
    return results


def _alone(work: Work) -> Work:
    """The cores are all taken, so a map within the work gets no workers of its own."""

    def alone(batch: list[Any]) -> Iterable[Any]:
        WORKERS.set(1)
        return work(batch)

    return alone


@contextmanager
def _one_opencv_thread() -> Iterator[None]:
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
