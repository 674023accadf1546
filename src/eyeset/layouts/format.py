"""A format: one way to hand a dataset on."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar, TypeVar

from eyeset.datasets.dataset import Dataset
from eyeset.eye.sample import Sample
from eyeset.layouts import formats
from eyeset.layouts.discovery import subclasses_in
from eyeset.steps.parallel import parallel_map

R = TypeVar("R")

_UNSAFE = re.compile(r"[^\w~+-]")
_LONGEST_STEM = 180  # bytes


class Format:
    """Subclass it in a new file under `formats/`, and it is found."""

    name: ClassVar[str]

    def write(self, dataset: Dataset, folder: Path) -> Sequence[str] | None:
        """Write the files. Returns each row's image by relative name, if it writes images."""
        raise NotImplementedError


@cache
def known_formats() -> dict[str, Format]:
    return {kind.name: kind() for kind in subclasses_in(formats, Format)}


def each_row(
    dataset: Dataset, work: Callable[[Sample, str], R], portable: bool = True
) -> Iterable[R]:
    """`work` on each sample and a file stem that is its alone on every system."""
    stems, rows = list(_stems(dataset.column("id"))), range(len(dataset))
    return parallel_map(lambda n: work(dataset[n], stems[n]), rows, "export", portable)


def save(folder: Path, name: str, data: bytes) -> str:
    path = folder / name
    try:
        path.write_bytes(data)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return name


def _stems(ids: Iterable[str]) -> Iterator[str]:
    taken = set()
    for number, sample_id in enumerate(ids):
        stem = _UNSAFE.sub("_", sample_id).encode()[:_LONGEST_STEM].decode(errors="ignore")
        stem = stem.lstrip("~+-") or "_"
        while stem.casefold() in taken:
            stem += f"_{number}"
        taken.add(stem.casefold())
        yield stem
