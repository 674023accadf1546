"""The `dilate` step."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Annotated

import numpy as np
import pyarrow as pa
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.schema import CIRCLE_COLUMNS, TRAINING, geometry_of
from eyeset.errors import EyesetError, counted
from eyeset.eye.geometry import Geometry
from eyeset.eye.sample import Sample
from eyeset.generators.dilation.bins import filling
from eyeset.generators.dilation.tissue import Interpolation, Stretch, Tissue, masked
from eyeset.steps.kinds import Transform
from eyeset.steps.parallel import parallel_map
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Ascending, Seed

Ratio = Annotated[float, Field(ge=0.05, le=0.95)]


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
        if not any(training.column("dilation")) and not any(
            masked(sample).geometry.ring() for sample in training if not sample.labels
        ):
            raise EyesetError(
                f"dilate needs pupils and irises, and no training row of {dataset.path} has both: "
                "in its mask, in a table of circles, or found by the shipped model. "
                "Ingest it with --masks or --metadata."
            )
        if any(name.endswith(f"~dilated-{self.seed}-1") for name in training.column("id")):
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
    def _edges(self) -> np.ndarray:
        return np.linspace(*self.ratio, self.bins + 1)

    @cached_property
    def _filling(self) -> dict[str, list[float]]:
        training = Dataset(self.dataset).in_splits(*TRAINING)
        rows = training.table.select(["id", "origin", "mask_sha256", *CIRCLE_COLUMNS]).to_pylist()

        def circles(at: int) -> Geometry:
            return (
                geometry_of(rows[at]) if rows[at]["mask_sha256"] else masked(training[at]).geometry
            )

        geometries = parallel_map(circles, range(len(rows)), self.use)
        found = [pair for pair in zip(rows, geometries, strict=True) if pair[1].ring()]
        eyes = [row["id"] for row, _ in found if row["origin"] != "augmented"]
        present = [geometry.dilation or 0 for _, geometry in found]
        return filling(present, eyes, self._edges, self.copies, rng_for(self.use, self.seed))

    def remark(self, index: pa.Table) -> str:
        names = ["id", "split", "origin", "parent", "regions", "dilation", "mask_sha256"]
        rows = [row for row in index.select(names).to_pylist() if row["split"] in TRAINING]
        copies = {
            row["parent"]: row for row in rows if row["id"].endswith(f"~dilated-{self.seed}-1")
        }
        text = f"Dilated {counted(len(copies), 'row')}."
        if self.fill:
            counts, _ = np.histogram([row["dilation"] or 0 for row in rows], self._edges)
            text += (
                f" The bins now hold {', '.join(map(str, counts))} training rows of known dilation."
            )
        elif skipped := sum(row["origin"] != "augmented" for row in rows) - len(copies):
            text += f" {skipped:,} had no pupil inside an iris, and got no copies."
        bare = [copies[r["id"]] for r in rows if r["id"] in copies and not r["mask_sha256"]]
        if by_model := sum(bool(copy["mask_sha256"]) for copy in bare):
            text += f" {by_model:,} had no mask, so their copies have the shipped model's."
        if blind := sum("iris" not in row["regions"] for row in copies.values()):
            text += f" {blind:,} had no iris mask to show their lids, which moved with the iris."
        return text
