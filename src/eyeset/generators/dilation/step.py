"""The `dilate` step."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Annotated

import numpy as np
import pyarrow.compute as pc
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import Index
from eyeset.datasets.people import columns, records
from eyeset.datasets.schema import CIRCLE_COLUMNS, TRAINING, geometry_of
from eyeset.errors import EyesetError, counted
from eyeset.eye.geometry import Geometry
from eyeset.eye.sample import Sample
from eyeset.generators.dilation.bins import filling
from eyeset.generators.dilation.tissue import Interpolation, Stretch, Tissue, masked
from eyeset.steps.kinds import Transform
from eyeset.steps.parallel import elsewhere, parallel_map
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Ascending, Seed

Ratio = Annotated[float, Field(ge=0.05, le=0.95)]

_REMARKED = ("id", "origin", "regions", "mask_sha256")


class Dilate(Transform):
    """Add copies of each training eye at other pupil sizes.

    Rows in `train` or in no split are copied, if they have a pupil. Every row is kept.
    Where one has no mask, its copies get the shipped model's.
    """

    use = "dilate"

    copies: int = Field(4, ge=1, le=1000, description="Copies of each eye; with `fill`, the most.")
    ratio: Annotated[tuple[Ratio, Ratio], Ascending] = Field(
        (0.2, 0.7), description="Range of pupil radius over iris radius."
    )
    fill: bool = Field(False, description="Add only what brings each bin up to the fullest.")
    bins: int = Field(5, ge=1, le=100, description="Equal parts of `ratio`, for `fill`.")
    stretch: Stretch = Field(
        "linear", description="Evenly along the radius, as in the paper, or as an elastic sheet."
    )
    interpolation: Interpolation = Field("bilinear", description="The paper's is nearest.")
    seed: Seed = 0

    def check(self, dataset: Dataset) -> None:
        training = dataset.holding(self.use, "eyes", "masks").in_splits(*TRAINING)
        if not pc.any(training.select("dilation")[0].is_valid()).as_py() and not elsewhere(
            lambda: any(masked(sample).geometry.ring() for sample in training if not sample.labels),
            self.use,
        ):
            raise EyesetError(
                f"dilate needs pupils and irises, and no training row of {dataset.path} has both: "
                "in its mask, in a table of circles, or found by the shipped model. "
                "Ingest it with --masks or --metadata."
            )
        if pc.any(pc.ends_with(training.select("id")[0], self._first_copy)).as_py():
            raise EyesetError(
                f"{dataset.path} already has the copies of seed {self.seed}. Give another `seed`."
            )
        if self.fill:
            self._filling  # noqa: B018 (planned once, before the workers start)

    def apply(self, sample: Sample, rng: np.random.Generator) -> Iterator[Sample]:
        yield sample
        if sample.split not in TRAINING or sample.origin == "augmented":
            return
        ratios = (
            self._filling.get(sample.id, [])
            if self.fill
            else rng.uniform(*self.ratio, self.copies).tolist()
        )
        if ratios and (eye := masked(sample)).geometry.ring():
            tissue = Tissue(eye)
            for copy, ratio in enumerate(ratios, 1):
                dilated = tissue.dilated(ratio, self.interpolation, self.stretch)
                yield replace(dilated, id=f"{sample.id}~dilated-{self.seed}-{copy}")

    @property
    def _first_copy(self) -> str:
        return f"~dilated-{self.seed}-1"

    @property
    def _edges(self) -> np.ndarray:
        return np.linspace(*self.ratio, self.bins + 1)

    @cached_property
    def _filling(self) -> dict[str, list[float]]:
        training = Dataset(self.dataset, streamed=True).in_splits(*TRAINING)
        ratios = [_ratio(geometry_of(row)) for row in records(training.select(*CIRCLE_COLUMNS))]
        bare = np.flatnonzero(training.select("mask_sha256")[0].is_null()).tolist()
        found = parallel_map(lambda at: _ratio(masked(training[at]).geometry), bare, self.use, True)
        for at, ratio in zip(bare, found, strict=True):
            ratios[at] = ratio
        rows = zip(columns(training.select("id", "origin"), "id", "origin"), ratios, strict=True)
        eyes = [name for (name, origin), ratio in rows if ratio and origin != "augmented"]
        present = [*filter(None, ratios)]
        return filling(present, eyes, self._edges, self.copies, rng_for(self.use, self.seed))

    def remark(self, index: Index) -> str:
        tally, bins = Counter[str](), np.zeros(self.bins, int)
        had_mask = True  # of the row before: an eye comes just before its first copy
        for block in index.blocks(["split", "dilation", *_REMARKED]):
            rows = block.filter(pc.field("split").isin(TRAINING))
            bins += np.histogram(rows["dilation"].drop_null(), self._edges)[0]
            for name, origin, regions, mask in columns(rows, *_REMARKED):
                if name.endswith(self._first_copy):
                    tally["dilated"] += 1
                    tally["by_model"] += bool(mask) and not had_mask
                    tally["blind"] += "iris" not in regions
                tally["eyes"] += origin != "augmented"
                had_mask = bool(mask)
        text = f"Dilated {counted(tally['dilated'], 'row')}."
        if self.fill:
            counts = ", ".join(map(str, bins))
            text += f" The bins now hold {counts} training rows of known dilation."
        elif skipped := tally["eyes"] - tally["dilated"]:
            text += f" {skipped:,} had no pupil inside an iris, and got no copies."
        if by_model := tally["by_model"]:
            text += f" {by_model:,} had no mask, so their copies have the shipped model's."
        if blind := tally["blind"]:
            text += f" {blind:,} had no iris mask to show their lids, which moved with the iris."
        return text


def _ratio(geometry: Geometry) -> float | None:
    return geometry.dilation if geometry.ring() else None
