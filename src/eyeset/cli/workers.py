"""The options that say who does a step's work. The output depends on neither."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_workers = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    envvar="EYESET_WORKERS",
    help="Parallel workers; one a core by default. The output does not depend on it.",
)
_scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    envvar="EYESET_SCHEDULER",
    help="A Dask scheduler whose workers share these files, such as tcp://head:8786.",
)


def where_to_run(command: Callable[..., int]) -> Callable[..., int]:
    return _workers(_scheduler(command))


@contextmanager
def running_on(workers: int | None, scheduler: str | None) -> Iterator[None]:
    from eyeset.steps.cluster import on_cluster
    from eyeset.steps.parallel import WORKERS

    WORKERS.set(workers)
    with on_cluster(scheduler):
        yield
