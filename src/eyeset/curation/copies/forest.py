"""Near neighbours without comparing all pairs: a forest of random-projection trees."""

from collections.abc import Iterator

import numpy as np

from eyeset.curation.copies.landmarks import EVEN, correlation
from eyeset.eye.compiled import inlined, kernel
from eyeset.steps.parallel import parallel_map
from eyeset.steps.spill import SpilledArray

_TREES, _LEAF = 6, 96
_HELD = 256  # leaves whose landmarks a worker has in memory at a time


def neighbours(
    terms: SpilledArray, owner: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each landmark, the nearest one of another owner, and their correlation.

    Mirror images count as near. A pair needs at least one `wanted` end.
    """
    # Leaves are equally large in a set of any size, so that the work for each point is too.
    starts = np.linspace(0, len(terms), -(-len(terms) // _LEAF) + 1).astype(np.int64)

    def search(seed: int) -> tuple[np.ndarray, np.ndarray]:
        rng, (nearest, likeness) = np.random.default_rng(seed), _none_found(len(terms))
        for branch, leaves in _parted(terms, starts, _HELD, rng):
            held, (near, alike) = terms[branch], _none_found(len(branch))
            owners, wanteds = owner[branch], wanted[branch]
            for leaf, _ in _parted(held, leaves, 1, rng):
                _search_leaf(held, owners, wanteds, leaf, near, alike)
            nearest[branch], likeness[branch] = branch[near], alike
        return nearest, likeness

    nearest, likeness = _none_found(len(terms))
    for near, alike in parallel_map(search, range(_TREES), "index"):
        np.copyto(nearest, near, where=alike > likeness)
        np.maximum(likeness, alike, out=likeness)
    return nearest, likeness


def _none_found(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(count, np.int32), np.full(count, -1, np.float32)


def _parted(
    terms: SpilledArray | np.ndarray, starts: np.ndarray, leaves: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Part the points across the line between two of them, until no part has more `leaves`.

    Gives each part's members, and where its leaves start among them.
    """
    order, waiting = np.arange(len(terms), dtype=np.int32), [(0, len(starts) - 1)]
    while waiting:
        first, last = waiting.pop()
        middle, members = (first + last) // 2, order[starts[first] : starts[last]]
        if last - first <= leaves:
            yield members, starts[first : last + 1] - starts[first]
            continue
        ends = terms[members[(rng.random(2) * len(members)).astype(int)]]
        if isinstance(terms, np.ndarray):
            along = _along(terms, members, ends)
        else:
            along = np.empty(len(members), np.float32)
            for some in np.array_split(members.argsort(), len(members) // (_HELD * _LEAF) + 1):
                along[some] = _along(terms[members[some]], np.arange(len(some), dtype="i4"), ends)
        members[:] = members[along.argpartition(starts[middle] - starts[first])]
        waiting += (first, middle), (middle, last)


@kernel
def _along(terms: np.ndarray, members: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Where the members lie on the line between the two `ends`."""
    line, along = np.empty(2 * EVEN, np.float32), np.empty(len(members), np.float32)
    for at in range(2 * EVEN):
        line[at] = _unmirrored(ends, 0, at) - _unmirrored(ends, 1, at)
    for number, member in enumerate(members):
        total = np.float32(0)
        for at in range(2 * EVEN):
            total += _unmirrored(terms, member, at) * line[at]
        along[number] = total
    return along


@inlined
def _unmirrored(terms: np.ndarray, landmark: int, at: int) -> np.float32:
    return terms[landmark, at] if at < EVEN else abs(terms[landmark, at])


@kernel
def _search_leaf(
    terms: np.ndarray,
    owner: np.ndarray,
    wanted: np.ndarray,
    members: np.ndarray,
    nearest: np.ndarray,
    likeness: np.ndarray,
) -> None:
    for number, one in enumerate(members):
        for other in members[:number]:
            if owner[one] != owner[other] and (wanted[one] or wanted[other]):
                alike = correlation(terms, one, terms, other)[0]
                if alike > likeness[one]:
                    nearest[one], likeness[one] = other, alike
                if alike > likeness[other]:
                    nearest[other], likeness[other] = one, alike
