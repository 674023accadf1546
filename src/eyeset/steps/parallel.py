"""The one parallel map, and the progress bar that goes with long work."""

import os
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

import cv2
from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")

WORKERS: ContextVar[int | None] = ContextVar("workers", default=None)

_BATCH_SECONDS, _LARGEST_BATCH = 0.01, 32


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


def _in_order(work: Callable[[T], R], items: Collection[T], workers: int) -> Iterator[R]:
    """Quick items go in batches: handing one to a thread can cost as much as doing it."""
    pool, pending = ThreadPoolExecutor(workers), deque[Future[list[R]]]()
    waiting, size = iter(items), 1
    largest = min(_LARGEST_BATCH, len(items) // (8 * workers))

    def work_on(batch: list[T]) -> list[R]:
        nonlocal size
        start = time.thread_time()
        results = [work(item) for item in batch]
        quick = time.thread_time() - start < _BATCH_SECONDS
        size = max(min(2 * len(batch), largest) if quick else len(batch) // 2, 1)
        return results

    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        while batch := list(islice(waiting, size)):
            pending.append(pool.submit(work_on, batch))
            if len(pending) > 4 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(opencv_threads)
