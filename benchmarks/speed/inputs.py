"""Rendered inputs, made on first use and kept."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

import eyeset
from benchmarks.making import stored, unlabelled
from eyeset.curation.spoil import Spoil
from eyeset.eye.picture import Picture, decode, encode
from eyeset.eye.regions import COLOURS, REGIONS
from eyeset.eye.sample import Sample
from eyeset.generators.render.step import Render
from eyeset.steps.parallel import parallel_map

SEED = 80_417  # no default and no threshold was chosen on these people
CAPTURES = 2  # of each eye, one by each of two sensors
FEWEST = 48  # rows that every step can work with
SPOILED = 0.5  # share of masks
_RENDERS = 200  # behind a set whose eyes need not all differ
_JPEG_QUALITY = 90


@dataclass(frozen=True)
class Eyes:
    """A dataset to measure on. `SMALL * 1000` is a thousand rows of small frames."""

    width: int
    height: int
    spectrum: Literal["infrared", "colour"] = "infrared"  # PNG and JPEG
    rows: int = 1
    distinct: bool = False  # whether every row is a render of its own
    masks: Literal["exact", "spoiled", "none"] = "exact"
    seed: int = SEED

    def __mul__(self, factor: int) -> "Eyes":
        return replace(self, rows=self.rows * factor)

    def __str__(self) -> str:
        return f"{self.rows:,} of {self.frame}"

    @property
    def frame(self) -> str:
        return f"{self.width}x{self.height}{' colour' * (self.spectrum == 'colour')}"

    @property
    def name(self) -> str:
        return f"{self.frame.replace(' ', '-')}-{self.rows}"

    @property
    def recipe(self) -> dict[str, object]:
        """The parameters of `render`."""
        frame = {"width": self.width, "height": self.height, "spectrum": self.spectrum}
        return {"count": self.rows, "captures": CAPTURES, "seed": self.seed, **frame}


TINY = Eyes(128, 96, "colour")
SMALL = Eyes(320, 280)
VGA = Eyes(640, 480)
LARGE = Eyes(3000, 1700, "colour")


def in_colour(eyes: Eyes) -> Eyes:
    return replace(eyes, spectrum="colour")


def distinct(eyes: Eyes) -> Eyes:
    return replace(eyes, distinct=True)


class Inputs:
    def __init__(self, home: Path) -> None:
        self._home = home

    def kept(self, kind: str, eyes: Eyes, make: Callable[[Path], object]) -> Path:
        """What `make` writes for `eyes` at a path that does not yet exist."""
        repeated = "-repeated" * _repeats(eyes)
        path = self._home / f"{kind}-{eyes.name}-{eyes.masks}-{eyes.seed}{repeated}"
        if not path.exists():
            print(f"Making {path}", file=sys.stderr)
            self._home.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._home) as scratch:
                make(Path(scratch, "new"))
                Path(scratch, "new").rename(path)
        return path

    def dataset(self, eyes: Eyes) -> Path:
        def make(path: Path) -> object:
            if _repeats(eyes):
                renders = list(self.open(replace(eyes, rows=_RENDERS)))
                rows = parallel_map(lambda n: _again(renders, n), range(eyes.rows), "repeat")
                return stored(rows, path)
            if eyes.masks == "exact":
                return Render(**eyes.recipe).run(path)
            exact = self.open(replace(eyes, masks="exact"))
            if eyes.masks == "spoiled":
                return Spoil(dataset=exact.path, share=SPOILED, seed=eyes.seed).run(path)
            return stored(map(unlabelled, exact), path)

        return self.kept("dataset", eyes, make)

    def open(self, eyes: Eyes) -> eyeset.Dataset:
        return eyeset.open(self.dataset(eyes))

    def files(self, eyes: Eyes, subjects: bool = True) -> Path:
        """`images/`, `masks/` in MOBIUS's colours, and who is who in `metadata.csv`."""
        kind = "files" if subjects else "nameless-files"
        return self.kept(kind, eyes, lambda path: lay_out(self.open(eyes), path, subjects))


def lay_out(samples: Iterable[Sample], folder: Path, subjects: bool = False) -> None:
    table, coloured = ["file_name,subject,eye"], dict[str, bytes]()
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for sample in samples:
        name = f"images/{sample.id}{sample.picture.suffix}"
        (folder / name).write_bytes(sample.picture.data)
        table.append(f"{name},{sample.subject},{sample.eye}")
        if sample.labels:
            if sample.labels.digest not in coloured:
                coloured[sample.labels.digest] = encode(COLOURS.take(sample.mask, axis=0))
            (folder / f"masks/{sample.id}.png").write_bytes(coloured[sample.labels.digest])
    if subjects:
        (folder / "metadata.csv").write_text("\n".join(table))
    legend = {  # for Datumaro
        "label_map": dict(enumerate(("background", *REGIONS))),
        "segmentation_colors": COLOURS.tolist(),
        "background_label": "0",
    }
    (folder / "dataset_meta.json").write_text(json.dumps(legend))


def _repeats(eyes: Eyes) -> bool:
    return eyes.rows > _RENDERS and not eyes.distinct


def _again(renders: list[Sample], number: int) -> Sample:
    """A render under a new subject. Its number is drawn along the top, so no two files match."""
    turn, sample = number // len(renders), renders[number % len(renders)]
    pixels = decode(sample.picture.data)
    bars = np.repeat([255 * (turn >> bit & 1) for bit in range(16)], 4)
    pixels[:4, : len(bars)].swapaxes(1, -1)[:] = bars
    data = encode(pixels, _JPEG_QUALITY if sample.picture.suffix == ".jpg" else None)
    return replace(
        sample,
        id=f"{turn:03d}{sample.id}",
        subject=f"{turn:03d}{sample.subject}",
        picture=Picture.encoded(data, pixels.shape),
    ).packed()
