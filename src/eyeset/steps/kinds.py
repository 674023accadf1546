"""The kinds of step. Each owns its loop, so that a step states only its method."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
import pyarrow as pa
from pydantic import Field

from eyeset.datasets.dataset import Content, Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.summary import summarise
from eyeset.datasets.writer import Rejection, write_index, write_pictures
from eyeset.errors import EyesetError, counted
from eyeset.eye.sample import Sample
from eyeset.steps.parallel import parallel_map
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import DatasetPath, Input, Outcome, Step
from eyeset.steps.withholding import withhold


class DatasetStep(Step):
    """Makes a dataset."""

    makes = "dataset"

    def store(
        self, folder: Path, items: Iterable[Sample | Rejection], content: Content = "eyes"
    ) -> Outcome:
        return self.finish(folder, *write_pictures(folder, items), content)

    def finish(
        self,
        folder: Path,
        index: pa.Table,
        rejections: list[Rejection],
        content: Content = "eyes",
        declared: Iterable[str] = (),
    ) -> Outcome:
        """Write the index. `declared` names columns that the source had, even if empty."""
        index, withheld = withhold(folder, index)
        counts = write_index(folder, index, [*rejections, *withheld])
        # An audit tells a column that was never known from one that has lost its values.
        columns = {name for name in index.column_names if index[name].null_count < len(index)}
        details: dict[str, Any] = {"content": content, "columns": sorted({*columns, *declared})}
        text = " ".join(filter(None, (summarise(counts), self.remark(index))))
        if withheld:
            details["withheld"] = len(withheld)
            text += f" Left out {counted(len(withheld), 'row')}: consent was withdrawn."
        return Outcome(text, details, counts)

    def remark(self, index: pa.Table) -> str:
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
        samples = parallel_map(lambda n: self.make(n).packed(), range(self.size()), self.use)
        return replace(self.store(folder, samples, self.content), licence=(self.licence,))


class Derive(DatasetStep):
    """Makes a dataset from another."""

    dataset: DatasetPath


class Transform(Derive):
    """Makes a dataset from another, row by row."""

    def check(self, dataset: Dataset) -> None:
        """Refuse a dataset that lacks what this step needs."""

    def apply(self, sample: Sample, rng: np.random.Generator) -> Iterator[Sample | Rejection]:
        """The rows that stand for `sample` in the output."""
        raise NotImplementedError

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset)
        self.check(dataset)

        def work(position: int) -> list[Sample | Rejection]:
            sample = dataset[position]
            made = self.apply(sample, rng_for(self.use, getattr(self, "seed", 0), sample.id))
            return [item.packed() if isinstance(item, Sample) else item for item in made]

        items = chain.from_iterable(parallel_map(work, range(len(dataset)), self.use))
        declared = dataset.manifest.details["columns"]
        return self.finish(folder, *write_pictures(folder, items), dataset.content, declared)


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
