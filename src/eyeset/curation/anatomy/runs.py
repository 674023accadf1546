"""Kernels on sets of pixels that are kept as runs along rows.

A pixel's place is y * ROW + x, and a set is the sorted places at which its runs start and stop.
No row has an end, and either number may be negative, so nothing is ever cut off by a frame.
"""

import numpy as np
from numpy import uint64

from eyeset.eye.compiled import integer, kernel, lean
from eyeset.eye.scanning import turning_points

_ROW_BITS = 32
ROW = 1 << _ROW_BITS
_BEYOND = 1 << 62  # every place
# Truth tables: bit 1 is for a pixel of the first set only, 2 of the second only, and 3 of both.
BOTH, EITHER, FIRST_ONLY = 0b1000, 0b1110, 0b0010


@kernel
def of_labels(mask: np.ndarray, left: int, top: int) -> tuple[np.ndarray, ...]:
    """The pixels labelled 1, 2 and 3 in a map with this corner."""
    labels, width = mask.ravel(), mask.shape[1]
    turns = turning_points(labels, integer(0))
    ends, counts = np.empty((4, 2 * (len(turns) + len(mask))), np.int64), np.zeros(4, np.int64)
    y = 0
    for turn in range(len(turns) - 1):
        start, stop, label = turns[turn], turns[turn + 1], labels[turns[turn]]
        while start < stop and 0 < label < 4:
            while start >= (y + 1) * width:
                y += 1
            end, shift = min(stop, (y + 1) * width), (top + y) * ROW + left - y * width
            ends[label, counts[label]], ends[label, counts[label] + 1] = start + shift, end + shift
            counts[label], start = counts[label] + 2, end
    return ends[1, : counts[1]], ends[2, : counts[2]], ends[3, : counts[3]]


@kernel
def paint(canvas: np.ndarray, left: int, top: int, ends: np.ndarray, ink: int) -> None:
    """On a canvas with this corner, as far as it reaches."""
    for run in range(_rank(ends, top * ROW - ROW // 2), len(ends), 2):
        y, start = _row_and_column(ends[run])
        if y - top >= len(canvas):
            break
        stop = start + ends[run + 1] - ends[run]
        canvas[y - top, max(start - left, 0) : max(stop - left, 0)] = ink


@kernel
def combined(first: np.ndarray, second: np.ndarray, table: int) -> np.ndarray:
    """Unless the table is EITHER, this takes little time for a small `first`."""
    if table != EITHER and len(first):
        second = second[_rank(second, first[0]) & -2 : (_rank(second, first[-1]) + 1) & -2]
    ends = np.empty(len(first) + len(second), np.int64)
    return ends[: _merge(ends, first, second, integer(0), table)]


@kernel
def swept(ends: np.ndarray, reach: int) -> np.ndarray:
    """Dilated by a square, or eroded if `reach` is negative."""
    done, count = np.empty(len(ends), np.int64), 0
    for run in range(0, len(ends), 2):
        start, stop = ends[run] - reach, ends[run + 1] + reach
        if count and start <= done[count - 1] + abs(reach) * ROW:
            done[count - 1] = stop - abs(reach) * ROW
        elif start < stop:
            done[count], done[count + 1] = start - abs(reach) * ROW, stop - abs(reach) * ROW
            count += 2
    height = 1
    while height <= 2 * abs(reach):  # each round doubles the rows that have been taken in
        step, done = min(height, 2 * abs(reach) + 1 - height), done[:count]
        spare = np.empty(2 * count, np.int64)
        count = _merge(spare, done, done, step * ROW, EITHER if reach > 0 else BOTH)
        done, height = spare, height + step
    return done[:count]


@kernel
def connected(ends: np.ndarray, diagonals: int) -> tuple[np.ndarray, np.ndarray]:
    """The same runs piece by piece, from the top; and where among them each piece begins.

    `diagonals` is 1 if pixels that meet at a corner are joined, and otherwise 0.
    """
    count = len(ends) // 2
    roots, above = np.arange(count), 0
    for run in range(count):
        start, stop = ends[2 * run] - ROW - diagonals, ends[2 * run + 1] - ROW + diagonals
        while ends[2 * above + 1] <= start:
            above += 1
        other = above
        while ends[2 * other] < stop:
            one, two = _root(roots, run), _root(roots, other)
            roots[max(one, two)], other = min(one, two), other + 1

    sizes = np.zeros(count, np.int64)
    for run in range(count):
        roots[run] = roots[roots[run]]
        sizes[roots[run]] += 2
    starts, pieces, ordered = np.zeros(count + 1, np.int64), 0, np.empty_like(ends)
    for run in range(count):
        if roots[run] == run:  # from here on, a root's size is where its next run goes
            starts[pieces + 1], sizes[run] = starts[pieces] + sizes[run], starts[pieces]
            pieces += 1
        at = sizes[roots[run]]
        ordered[at], ordered[at + 1], sizes[roots[run]] = ends[2 * run], ends[2 * run + 1], at + 2
    return ordered, starts[: pieces + 1]


@kernel
def filled(ends: np.ndarray) -> np.ndarray:
    """With every blank that has no way out."""
    split = False
    for n in range(1, len(ends) - 1, 2):
        split |= ends[n + 1] - ends[n] < ROW // 2
    if not split:  # one run a row leaves no room for a hole
        return ends
    top, bottom = _row_and_column(ends[0])[0] - 1, _row_and_column(ends[-1])[0] + 1
    rows = np.empty(2 * (bottom - top + 1), np.int64)
    for n in range(len(rows)):
        rows[n] = (top + n // 2) * ROW + (ROW // 4 if n % 2 else -ROW // 4)
    blanks, starts = connected(combined(rows, ends, integer(FIRST_ONLY)), integer(0))
    return combined(rows, blanks[: starts[1]], integer(FIRST_ONLY))


@kernel
def total(ends: np.ndarray) -> complex:
    """The sum of x + iy over all pixels."""
    found = 0j
    for run in range(0, len(ends), 2):
        (y, x), count = _row_and_column(ends[run]), ends[run + 1] - ends[run]
        found += count * complex(x + (count - 1) / 2, y)
    return found


@kernel
def area(ends: np.ndarray) -> int:
    count = 0
    for run in range(len(ends) // 2):
        count += ends[2 * run + 1] - ends[2 * run]
    return count


@kernel
def tips(ends: np.ndarray) -> np.ndarray:
    """The x and y of the first and the last pixel of each run."""
    points = np.empty((len(ends), 2), np.int32)
    for n in range(len(ends)):
        points[n, 1], points[n, 0] = _row_and_column(ends[n] - n % 2)
    return points


@lean
def _merge(ends: np.ndarray, first: np.ndarray, second: np.ndarray, shift: int, table: int) -> int:
    """Combine two sets into `ends`, with the second moved by `shift`. Returns their count."""
    i = j = count = 0
    while i < len(first) or j < len(second):
        one = first[uint64(i)] if i < len(first) else _BEYOND
        two = second[uint64(j)] + shift if j < len(second) else _BEYOND
        i, j = i + (one <= two), j + (two <= one)
        if (table >> (i & 1 | (j & 1) << 1) ^ count) & 1:  # the result goes in or out here
            ends[uint64(count)], count = min(one, two), count + 1
    return count


@lean
def _rank(ends: np.ndarray, place: int) -> int:
    """How many of `ends` lie before a place."""
    low, high = 0, len(ends)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[middle] < place else (low, middle)
    return low


@lean
def _root(roots: np.ndarray, run: int) -> int:
    while roots[run] != run:
        roots[run] = roots[roots[run]]
        run = roots[run]
    return run


@lean
def _row_and_column(place: int) -> tuple[int, int]:
    y = (place + ROW // 2) >> _ROW_BITS
    return y, place - y * ROW
