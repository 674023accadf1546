"""The catalog on a million rows: `diff`, and the service's pages."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks.speed import wording
from benchmarks.speed.bench import Bench
from benchmarks.speed.case import Case, Facts, Row, Table
from benchmarks.speed.inputs import FEWEST, VGA
from benchmarks.speed.long_index import long_dataset
from benchmarks.speed.workspaces import NAME, serving, with_dataset

_EYES = VGA * 1_000_000
_CLIENTS, _VISITS = 32, 10
_PAGE = f"/datasets/{NAME}/rows"


def _fresh(start: int, more: str = "") -> list[str]:
    """Conditions that have not been asked before, so that none is answered from memory."""
    return [f"?where=dilation > 0.{start + n} AND eye = 'L'{more}" for n in range(20)]


_REQUESTS = {
    "the first page, which opens the dataset": [f"{_PAGE}?where=true"],
    "JSON rows, for a new condition": [f"/api{_PAGE}{query}" for query in _fresh(300)],
    "the grid and its facet counts, for a new condition": [_PAGE + q for q in _fresh(400)],
    "the first sort by a column": [f"{_PAGE}?sort=iris_r"],
    "a new condition, a facet and a sort": [
        _PAGE + query for query in _fresh(350, "&split=train&sort=iris_r")
    ],
    "a thumbnail": [f"/api{_PAGE}/{row}/image?side=320" for row in range(20)],
}


def _diff(bench: Bench) -> Facts:
    versions = (long_dataset(bench.inputs, bench.sized(_EYES), later) for later in (False, True))
    return bench.run("eyeset", "diff", *versions).usage


def _pages(bench: Bench) -> Facts:
    eyes = bench.sized(_EYES)
    workspace = with_dataset(bench, long_dataset(bench.inputs, eyes), eyes)
    with serving(bench, workspace) as (server, client):

        def seconds(address: str) -> float:
            return client.get(address).raise_for_status().elapsed.total_seconds()

        def browse(number: int) -> None:
            for turn in range(_VISITS):
                seconds(f"{_PAGE}?where=iris_r > {80 + number + turn / 10}")
                for layer in ("image", "overlay"):
                    seconds(f"/api{_PAGE}/{(number + turn) % FEWEST}/{layer}?side=320")

        medians = {what: statistics.median(map(seconds, some)) for what, some in _REQUESTS.items()}
        start = time.perf_counter()
        with ThreadPoolExecutor(_CLIENTS) as pool:
            list(pool.map(browse, range(_CLIENTS)))
        return medians | {"crowd": time.perf_counter() - start, "peak": server.interrupt().peak}


def _figure(label: str, key: str, worded: Callable[[float], str] = wording.seconds) -> Row:
    return Row([label], [Case("service/pages", _pages)], lambda facts: [worded(facts[key])])


TABLE = Table(
    "service",
    [f"on {_EYES.rows:,} rows", "median"],
    [
        Row(["`eyeset diff`"], [Case("service/diff", _diff)], lambda run: [wording.usage(run)]),
        *(_figure(what, what) for what in _REQUESTS),
        _figure(
            f"{3 * _CLIENTS * _VISITS} requests from {_CLIENTS} clients, with no error", "crowd"
        ),
        _figure("the service's peak memory", "peak", wording.size),
    ],
)
