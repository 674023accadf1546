"""Whoever takes batches of work: threads, forked processes or a cluster."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

Work = Callable[[list[Any]], Iterable[Any]]  # a result for each item of a batch


class Done(NamedTuple):
    results: list[Any]
    seconds: float


class Crew(NamedTuple):
    start: Callable[[list[Any]], Callable[[], Done]]  # gives the call that waits for the batch
    size: Callable[[], int]  # batches that it can work on at once
    batch_seconds: float  # long enough that handing a batch over costs little
    largest_batch: int


def timed(work: Work, batch: list[Any]) -> Done:
    start = time.perf_counter()
    return Done(list(work(batch)), time.perf_counter() - start)


@contextmanager
def threads(do: Callable[[list[Any]], Done], count: int) -> Iterator[Crew]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Crew(lambda batch: pool.submit(do, batch).result, lambda: count, 0.02, 64)
    finally:
        pool.shutdown(cancel_futures=True)
