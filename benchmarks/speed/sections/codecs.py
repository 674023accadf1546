"""Whole commands, over the cost of only decoding and encoding their pictures."""

import time
import timeit
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2

from benchmarks.speed import wording
from benchmarks.speed.bench import Bench
from benchmarks.speed.case import Case, Facts, Row, Table
from benchmarks.speed.inputs import FEWEST, SPOILED, VGA
from benchmarks.speed.jobs import JOBS
from eyeset.eye.picture import decode, encode
from eyeset.eye.regions import COLOURS
from eyeset.generators.dilation import Dilate

_AIM = 1.5
_COPIES = Dilate.model_fields["copies"].default


class Codec(NamedTuple):
    """CPU seconds to read and to write one picture."""

    read: float
    write: float


def _codecs(bench: Bench) -> Facts:
    def each(work: Callable, items: Sequence) -> float:
        timer = timeit.Timer(
            lambda: all(len(work(item)) for item in items), timer=time.process_time
        )
        return min(timer.repeat(5, 1)) / len(items)

    cv2.setNumThreads(1)
    eyes = list(bench.inputs.open(VGA * FEWEST))
    kinds = {
        "image": [eye.image for eye in eyes],
        "mask": [eye.mask for eye in eyes],
        "colours": [COLOURS.take(eye.mask, axis=0) for eye in eyes],
    }
    return {
        name: Codec(each(decode, [*map(encode, pictures)]), each(encode, pictures))
        for name, pictures in kinds.items()
    }


def _floors(step: str, added: float, image: Codec, mask: Codec, colours: Codec) -> list[float]:
    """A row's cost if all its pictures are read and written, and if only those that must be."""
    read, write = image.read + mask.read, image.write + mask.write
    return {
        "ingest": [image.read + colours.read + write, image.read + colours.read + mask.write],
        "repair": [read + write, mask.read + SPOILED * mask.write],
        "dilate": [read + (1 + added) * write, added * (read / _COPIES + write)],
        "export": [read + image.write + colours.write, mask.read + colours.write],
    }[step]


def _row(step: str) -> Row:
    def cells(run: Facts, costs: Facts) -> list[str]:
        codecs = (Codec(*costs[name]) for name in ("image", "mask", "colours"))
        cpu, found = run["cpu"] / run["rows"], []
        for floor in _floors(step, run["rows_made"] / run["rows"] - 1, *codecs):
            found += [wording.seconds(floor), wording.judged(cpu / floor, most=_AIM)]
        return [wording.seconds(cpu), *found]

    return Row([f"`{step}`"], [JOBS[step].case(JOBS[step].usual), Case("codecs", _codecs)], cells)


TABLE = Table(
    "codecs",
    ["step", "CPU a row", "every picture", "over that", "only those needed", "over that"],
    [_row(step) for step in ("ingest", "repair", "dilate", "export")],
)
