"""The lineage graph, laid out in rows from sources down."""

from collections import defaultdict
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from eyeset.catalog.lineage import Lineage
from eyeset.catalog.records import Output

WIDTH, HEIGHT = 208, 56  # of a node
_GAP, _ROW, _LANE, _MARGIN, _SWEEPS = 20, 100, 8, 12, 6

Slot = str | tuple[str, int]  # a node, or where the edges from one pass through a row together


class Node(NamedTuple):
    output: Output
    x: float
    y: float


class Edge(NamedTuple):
    source: str
    target: str
    path: str


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    width: float
    height: float


def graph(lineage: Lineage, focus: Output | None = None) -> Graph:
    """Of everything, or of one output's ancestors and descendants. Nodes are places."""
    outputs = lineage.outputs
    if focus:
        kin = lineage.kin(focus)
        outputs = {o.place: o for o in (*reversed(kin.descendants), *kin.ancestors, focus)}
    parents = {
        place: [p.place for p in lineage.parents(output) if p.place in outputs]
        for place, output in outputs.items()
    }
    depths = _depths(parents)
    routes: list[list[Slot]] = [
        [source, *((source, d) for d in range(depths[source] + 1, depths[target])), target]
        for target, sources in parents.items()
        for source in dict.fromkeys(sources)
        if depths[source] < depths[target]
    ]
    rows: dict[int, list[Slot]] = defaultdict(list)
    for slot in dict.fromkeys([*sorted(outputs), *(slot for route in routes for slot in route)]):
        rows[depths[slot] if isinstance(slot, str) else slot[1]].append(slot)
    across = _across([rows[depth] for depth in sorted(rows)], routes)
    down = {slot: _MARGIN + depth * _ROW for depth, row in rows.items() for slot in row}
    return Graph(
        [Node(output, across[place] - WIDTH / 2, down[place]) for place, output in outputs.items()],
        [Edge(str(route[0]), str(route[-1]), _path(route, across, down)) for route in routes],
        max(across.values(), default=0) + WIDTH / 2 + _MARGIN,
        max(down.values(), default=0) + HEIGHT + _MARGIN,
    )


def _depths(parents: dict[str, list[str]]) -> dict[str, int]:
    climbing = set()

    @cache
    def depth(place: str) -> int:
        climbing.add(place)  # versions of two datasets can each come from the other
        found = max((depth(p) + 1 for p in parents[place] if p not in climbing), default=0)
        climbing.remove(place)
        return found

    depths = {place: depth(place) for place in parents}
    for source in (place for place in parents if not parents[place]):  # sits just above its users
        users = [depths[place] for place in parents if source in parents[place]]
        depths[source] = max(min(users, default=1) - 1, 0)
    return depths


def _across(rows: list[list[Slot]], routes: list[list[Slot]]) -> dict[Slot, float]:
    """Each slot moves toward the middle of its neighbours, as far as its row has room."""
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        above[lower].append(upper)
        below[upper].append(lower)
    x = {slot: float(at * (WIDTH + _GAP)) for row in rows for at, slot in enumerate(row)}
    for sweep in range(2 * _SWEEPS + 1):
        for row in rows[:: -1 if sweep % 2 else 1]:
            near = below if sweep % 2 else above
            wanted = {slot: fmean([x[other] for other in near[slot]] or [x[slot]]) for slot in row}
            row.sort(key=wanted.__getitem__)
            x |= _spaced(row, wanted)
    left = min(x.values(), default=0) - WIDTH / 2 - _MARGIN
    return {slot: round(at - left) for slot, at in x.items()}


def _spaced(row: list[Slot], wanted: dict[Slot, float]) -> dict[Slot, float]:
    """The nearest places to those wanted that leave every slot its width."""
    from scipy.optimize import isotonic_regression

    widths = [(WIDTH if isinstance(slot, str) else _LANE) + _GAP for slot in row]
    offsets = [sum(widths[:at]) + width / 2 for at, width in enumerate(widths)]
    fitted = isotonic_regression([wanted[slot] - o for slot, o in zip(row, offsets, strict=True)]).x
    return {slot: float(at + o) for slot, at, o in zip(row, fitted, offsets, strict=True)}


def _path(route: list[Slot], across: dict[Slot, float], down: dict[Slot, int]) -> str:
    path = f"M{across[route[0]]} {down[route[0]] + HEIGHT}"
    for upper, lower in pairwise(route):
        middle = (down[upper] + HEIGHT + down[lower]) / 2
        path += f"V{down[upper] + HEIGHT}C{across[upper]} {middle} {across[lower]} {middle - 8} "
        path += f"{across[lower]} {down[lower] - 7}"
    return path
