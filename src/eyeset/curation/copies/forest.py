"""Near neighbours without comparing all pairs: a forest of random-projection trees."""

import numpy as np

from eyeset.curation.copies.landmarks import EVEN, correlation
from eyeset.curation.filters import kernel
from eyeset.steps.parallel import parallel_map

_TREES, _LEAF = 6, 96


def neighbours(
    terms: np.ndarray, owner: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each landmark, the nearest one of another owner, and their correlation.

    Mirror images count as near. A pair needs at least one `wanted` end.
    """
    unmirrored = np.hstack([terms[:, :EVEN], np.abs(terms[:, EVEN:])])

    def search(seed: int) -> tuple[np.ndarray, np.ndarray]:
        return _nearest_in_leaves(terms, owner, wanted, *_tree(unmirrored, seed))

    nearest, likeness = np.zeros(len(terms), np.int64), np.full(len(terms), -1, np.float32)
    for near, alike in parallel_map(search, range(_TREES), "index"):
        nearest, likeness = np.where(alike > likeness, near, nearest), np.maximum(alike, likeness)
    return nearest, likeness


def _tree(points: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Part the points again and again, across the line between two of them.

    Returns them leaf by leaf, and where each leaf starts. Leaves are equally large in a set of any
    size, so that the work for each point is too.
    """
    rng, order = np.random.default_rng(seed), np.arange(len(points))
    starts = np.linspace(0, len(points), -(-len(points) // _LEAF) + 1).astype(np.int64)
    waiting = [(0, len(starts) - 1)]
    while waiting:
        first, last = waiting.pop()
        if last - first > 1:
            middle, members = (first + last) // 2, order[starts[first] : starts[last]]
            along = _along(points, members, rng.random(), rng.random())
            members[:] = members[along.argpartition(starts[middle] - starts[first])]
            waiting += (first, middle), (middle, last)
    return order, starts


@kernel
def _along(points: np.ndarray, members: np.ndarray, one: float, other: float) -> np.ndarray:
    """Where the members lie on the line between two, which are chosen as shares of their number."""
    ends = members[int(one * len(members))], members[int(other * len(members))]
    line, along = points[ends[0]] - points[ends[1]], np.empty(len(members), np.float32)
    for number, member in enumerate(members):
        total = np.float32(0)
        for at in range(2 * EVEN):
            total += points[member, at] * line[at]
        along[number] = total
    return along


@kernel
def _nearest_in_leaves(
    terms: np.ndarray, owner: np.ndarray, wanted: np.ndarray, order: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    nearest, likeness = np.zeros(len(terms), np.int64), np.full(len(terms), -1, np.float32)
    for leaf in range(len(starts) - 1):
        members = order[starts[leaf] : starts[leaf + 1]]
        for number, one in enumerate(members):
            for other in members[:number]:
                if owner[one] != owner[other] and (wanted[one] or wanted[other]):
                    alike = correlation(terms, one, terms, other)[0]
                    if alike > likeness[one]:
                        nearest[one], likeness[one] = other, alike
                    if alike > likeness[other]:
                        nearest[other], likeness[other] = one, alike
    return nearest, likeness
