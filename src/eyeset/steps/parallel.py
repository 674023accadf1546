"""The one parallel map, and the progress bar that goes with long work."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

import cv2
from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")

WORKERS: ContextVar[int | None] = ContextVar("workers", default=None)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a bar on a terminal once they have taken a second."""
    return tqdm(items, label, total, leave=False, delay=1, disable=None, dynamic_ncols=True)


def parallel_map(work: Callable[[T], R], items: Collection[T], label: str) -> Iterable[R]:
    """`work` on each item, in order, with only a few results held at a time.

    Workers are threads: the codecs and kernels that take the time release the interpreter.
    """
    return progress(_in_order(work, items, WORKERS.get() or _cores()), label, len(items))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_order(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    pool, pending = ThreadPoolExecutor(workers), deque[Future[R]]()
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(opencv_threads)
