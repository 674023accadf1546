"""Every public Python call, in a process of its own."""

from functools import partial

from benchmarks.speed import wording
from benchmarks.speed.bench import Bench, Side
from benchmarks.speed.case import Case, Facts, Row, Table
from benchmarks.speed.inputs import FEWEST, LARGE, Eyes
from benchmarks.speed.programs.calls import CALLS
from benchmarks.speed.sections import catalog
from benchmarks.speed.workspaces import RELEASE, released

_SIZES = (*catalog.SIZES, LARGE * FEWEST)


def _call(names: str, eyes: Eyes, bench: Bench) -> Facts:
    return _facts(bench.program("calls.call", names, bench.inputs.dataset(bench.sized(eyes))))


def _open_release(eyes: Eyes, bench: Bench) -> Facts:
    workspace = bench.shared(released, bench.sized(eyes))
    return _facts(bench.program("calls.open_release", RELEASE, workspace.path))


def _facts(side: Side) -> Facts:
    return side.whole | {"own": side.own["wall"]}


def _cells(*runs: Facts) -> list[str]:
    return [f"{wording.seconds(run['own'])} ({wording.usage(run)})" for run in runs]


def _row(names: str) -> Row:
    name = names.split()[0].translate(str.maketrans("([", "--", ")]"))
    cases = [Case(f"calls/{name}/{eyes.name}", partial(_call, names, eyes)) for eyes in _SIZES]
    return Row([", ".join(f"`{each}`" for each in names.split())], cases, _cells)


_RELEASES = [Case(f"calls/release/{e.name}", partial(_open_release, e)) for e in catalog.SIZES]

TABLE = Table(
    "calls",
    ["call", *map(str, _SIZES)],
    [*map(_row, CALLS), Row(["`open` of a release"], _RELEASES, _cells)],
)
