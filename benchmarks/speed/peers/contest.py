"""One piece of work, done by eyeset and by a peer."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import wording
from benchmarks.speed.bench import Bench, Side
from benchmarks.speed.case import Case, Facts, Row
from benchmarks.speed.inputs import Eyes
from eyeset.eye.sample import Sample

ROUNDS = 5  # of a quick kernel; the best counts


class Bout(NamedTuple):
    ours: Side
    theirs: Side
    agreement: str
    items: int | None = None  # of the work, if they are not rows
    their_items: int | None = None  # where a slow peer does only some


class Contest(NamedTuple):
    name: str
    work: str
    peer: str
    target: float | None
    hold: Callable[[Bench, Eyes], Bout]
    sizes: Sequence[Eyes]
    unit: str = "image"

    def rows(self, cells: Callable[["Contest", Facts], Iterable[str]]) -> list[Row]:
        return [
            Row([self.work, self.peer, str(eyes)], [self._case(eyes)], lambda f: cells(self, f))
            for eyes in self.sizes
        ]

    def _case(self, eyes: Eyes) -> Case:
        def measure(bench: Bench) -> Facts:
            bout = self.hold(bench, sized := bench.sized(eyes))
            items = bout.items or sized.rows
            sides = {"eyeset": (bout.ours, items), "peer": (bout.theirs, bout.their_items or items)}
            return {"agreement": bout.agreement} | {
                name: {"items": count, **side.own, "whole": side.whole}
                for name, (side, count) in sides.items()
            }

        return Case(f"peers/{self.name}/{eyes.name}", measure)


def speeds(contest: Contest, facts: Facts) -> list[str]:
    def each(side: str, clock: str) -> float:
        return facts[side][clock] / facts[side]["items"]

    by_clock, by_cpu = (each("peer", clock) / each("eyeset", clock) for clock in ("wall", "cpu"))
    return [
        *(f"{wording.seconds(each(side, 'wall'))}/{contest.unit}" for side in ("eyeset", "peer")),
        f"{contest.target:,}x" if contest.target else "none",
        wording.judged(by_clock, contest.target) if contest.target else wording.times(by_clock),
        wording.times(by_cpu),
    ]


def processes(contest: Contest, facts: Facts) -> list[str]:
    ours, theirs = facts["eyeset"], facts["peer"]
    fewer = f", for {theirs['items']:,} {contest.unit}s" * (theirs["items"] != ours["items"])
    return [
        wording.usage(ours["whole"]),
        wording.usage(theirs["whole"]) + fewer,
        facts["agreement"],
    ]


def as_arrays(bench: Bench, samples: Sequence[Sample]) -> Path:
    """Eyes in a form that a peer can read."""
    return bench.arrays(
        images=[eye.image for eye in samples],
        masks=[eye.mask for eye in samples],
        circles=[eye.geometry.ring() for eye in samples],
    )
