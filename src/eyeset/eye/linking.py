"""Rows that belong together, directly or through others."""

from collections.abc import Hashable, Iterable, Iterator


def leader_of(row: int, leaders: list[int]) -> int:
    """The end of a row's chain of leaders, which is shortened on the way."""
    while leaders[row] != row:
        leaders[row] = leaders[leaders[row]]
        row = leaders[row]
    return row


def components(count: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """For each of `count` rows, the first row that a chain of `pairs` joins it to."""
    leaders = list(range(count))
    for pair in pairs:
        first, second = sorted(leader_of(row, leaders) for row in pair)
        leaders[second] = first
    return [leader_of(row, leaders) for row in range(count)]


def sharing(keys: Iterable[Hashable]) -> Iterator[tuple[int, int]]:
    """Pairs that join all the rows with one key. None joins nothing."""
    first: dict[Hashable, int] = {}
    return ((first.setdefault(key, row), row) for row, key in enumerate(keys) if key is not None)
