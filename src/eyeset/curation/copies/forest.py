"""Near neighbours without comparing all pairs: a forest of random-projection trees."""

from collections.abc import Iterator

import numpy as np

_TREES, _LEAF = 6, 128


def neighbours(
    even: np.ndarray, odd: np.ndarray, owner: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each descriptor, the nearest one of another owner, and their correlation.

    Mirror images count as near. A pair needs at least one `wanted` end.
    """
    rng = np.random.default_rng(0)
    unmirrored = np.hstack([even, np.abs(odd)])
    nearest, likeness = np.zeros(len(even), np.int64), np.full(len(even), -1, np.float32)
    for _ in range(_TREES):
        for leaf in _leaves(unmirrored, rng):
            scores = even[leaf] @ even[leaf].T + np.abs(odd[leaf] @ odd[leaf].T)
            scores[(owner[leaf, None] == owner[leaf]) | ~(wanted[leaf, None] | wanted[leaf])] = -1
            best = scores.max(axis=1)
            better = best > likeness[leaf]
            nearest[leaf[better]], likeness[leaf[better]] = (
                leaf[scores[better].argmax(1)],
                best[better],
            )
    return nearest, likeness


def _leaves(points: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the points again and again, across the line between two of them."""
    waiting = [np.arange(len(points))]
    while waiting:
        members = waiting.pop()
        if len(members) <= _LEAF:
            yield members
            continue
        one, other = points[members[rng.integers(len(members), size=2)]]
        along = points[members] @ (one - other)
        waiting += np.array_split(members[np.argsort(along, kind="stable")], 2)
