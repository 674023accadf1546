"""The kinds of step. Each owns its loop, so that a step states only its method."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from eyeset.datasets.census import census
from eyeset.datasets.dataset import Content, Dataset
from eyeset.datasets.index import Index
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.rows import Row
from eyeset.datasets.summary import summarise
from eyeset.datasets.writer import Rejection, write_rejections, write_rows
from eyeset.errors import EyesetError, counted
from eyeset.eye.sample import Sample
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import DatasetPath, Input, Outcome, Step
from eyeset.steps.storing import draw_contact_sheet, write_made
from eyeset.steps.withholding import withhold


class DatasetStep(Step):
    """Makes a dataset."""

    makes = "dataset"

    def store(
        self,
        folder: Path,
        samples: Iterable[Sample],
        content: Content = "eyes",
        declared: Iterable[str] = (),
    ) -> Outcome:
        """Write samples that come one after another. `write_made` spreads the work instead."""
        return self.finish(folder, write_rows(folder, map(Row.of, samples)), [], content, declared)

    def finish(
        self,
        folder: Path,
        index: Index,
        rejections: list[Rejection],
        content: Content = "eyes",
        declared: Iterable[str] = (),
    ) -> Outcome:
        """Write the rest of what `write_made` began.

        `declared` names columns that the source had, even if empty: an audit tells a column that
        was never known from one that has lost its values.
        """
        index, withheld = withhold(folder, index)
        counts, filled = census(index, len(rejections) + len(withheld))
        write_rejections(folder, [*rejections, *withheld])
        draw_contact_sheet(folder)
        details: dict[str, Any] = {"content": content, "columns": sorted({*filled, *declared})}
        text = " ".join(filter(None, (summarise(counts), self.remark(index))))
        if withheld:
            details["withheld"] = len(withheld)
            text += f" Left out {counted(len(withheld), 'row')}: consent was withdrawn."
        return Outcome(text, details, counts)

    def remark(self, index: Index) -> str:
        """What this step did, in a sentence for the user."""
        return ""


class Source(DatasetStep):
    """Makes a dataset from nothing."""

    licence: str = Field("CC0-1.0", description="The licence that the dataset carries.")

    content: ClassVar[Content] = "eyes"

    def size(self) -> int:
        raise NotImplementedError

    def make(self, number: int) -> Sample:
        raise NotImplementedError

    def build(self, folder: Path) -> Outcome:
        rows = write_made(folder, lambda number: [self.make(number)], range(self.size()), self.use)
        return replace(self.finish(folder, *rows, self.content), licence=(self.licence,))


class Derive(DatasetStep):
    """Makes a dataset from another."""

    dataset: DatasetPath

    def write_from(
        self,
        folder: Path,
        rows: Dataset,
        make: Callable[[int], Iterable[Sample | Rejection]],
        dropped: Iterable[Rejection] = (),
    ) -> Outcome:
        """Write what `make`, which is portable, gives for each position in `rows`."""
        index, rejections = write_made(folder, make, range(len(rows)), self.use)
        return self.finish(folder, index, [*dropped, *rejections], rows.content, rows.declared)


class Transform(Derive):
    """Makes a dataset from another, row by row."""

    def check(self, dataset: Dataset) -> None:
        """Refuse a dataset that lacks what this step needs, and prepare what all rows share."""

    def apply(self, sample: Sample, rng: np.random.Generator) -> Iterator[Sample | Rejection]:
        """The rows that stand for `sample` in the output."""
        raise NotImplementedError

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset, streamed=True)
        self.check(dataset)

        def make(position: int) -> Iterator[Sample | Rejection]:
            sample = dataset[position]
            return self.apply(sample, rng_for(self.use, getattr(self, "seed", 0), sample.id))

        return self.write_from(folder, dataset, make)


class Fit(Step):
    """Fits a generator to a dataset."""

    makes = "generator"

    dataset: DatasetPath


class Generate(DatasetStep):
    """Makes a dataset from another, with a fitted generator."""

    dataset: DatasetPath
    model: Annotated[Path, Input("generator")] = Field(description="The fitted generator.")

    needs: ClassVar[str]  # the step that fits its generator

    def generator(self) -> Manifest:
        manifest = Manifest.read(self.model, "generator")
        if manifest.recipe["use"] != self.needs:
            raise EyesetError(
                f"{self.use} needs a generator from `eyeset fit {self.needs}`, "
                f"but {self.model} is from `eyeset fit {manifest.recipe['use']}`."
            )
        return manifest
