"""Rows that belong together, directly or through others."""

from collections.abc import Hashable, Iterable, Iterator


def components(count: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """For each of `count` rows, the first row that a chain of `pairs` joins it to."""
    leader = list(range(count))

    def find(row: int) -> int:
        while leader[row] != row:
            leader[row] = leader[leader[row]]
            row = leader[row]
        return row

    for pair in pairs:
        first, second = sorted(map(find, pair))
        leader[second] = first
    return [find(row) for row in range(count)]


def sharing(keys: Iterable[Hashable]) -> Iterator[tuple[int, int]]:
    """Pairs that join all the rows with one key. None joins nothing."""
    first: dict[Hashable, int] = {}
    return ((first.setdefault(key, row), row) for row, key in enumerate(keys) if key is not None)
