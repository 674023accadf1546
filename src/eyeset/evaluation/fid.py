"""The `fid` step."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import file_digest, write_json
from eyeset.errors import EyesetError, counted
from eyeset.evaluation.realism import frechet_distance, kernel_distance
from eyeset.steps.frames import small_image
from eyeset.steps.parallel import parallel_map
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import DatasetPath, Input, Outcome, Seed, Step

_SIDE, _BATCH = 299, 16
_ENOUGH = 2048  # Inception's features: with fewer images, their covariance is singular


class Fid(Step):
    """Measure how unlike two datasets' images are, as FID and KID.

    The first use downloads timm/inception_v3.tv_in1k (96 MB). Those are not the original FID
    weights, so compare only figures that name the same ones.
    """

    use = "fid"
    makes = "report"

    dataset: DatasetPath
    other: Annotated[Path, Input("dataset", "OTHER")]
    network: Literal["inception", "untrained"] = Field(
        "inception", description="`untrained` is small, quick and needs no download."
    )
    weights: Annotated[Path | None, Input()] = Field(
        None, description="A copy of Inception's model.safetensors, in place of the download."
    )
    limit: int = Field(5000, ge=2, le=100_000, description="The most images to take of each.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _weights_are_inceptions(self) -> Self:
        if self.weights and self.network != "inception":
            raise ValueError("`weights` are for Inception, and the untrained network takes none")
        return self

    def build(self, folder: Path) -> Outcome:
        sets = [self._chosen(path) for path in (self.dataset, self.other)]

        from eyeset.networks.features import INCEPTION, Features, downloaded_inception

        weights = self.weights or (downloaded_inception() if self.network == "inception" else None)
        named = "an untrained network, seed 0"
        if weights:
            origin = "the given Inception v3 weights" if self.weights else INCEPTION
            named = f"{origin}, sha256 {file_digest(weights)[:12]}"
        features = Features(weights)
        one, other = (_through(features, rows) for rows in sets)
        fid, (kid, error) = frechet_distance(one, other), kernel_distance(one, other)

        facts = {"fid": _short(fid), "kid": _short(kid), "kid_error": _short(error)}
        described = {**facts, "weights": named, "images": [len(rows) for rows in sets]}
        write_json(folder / "metrics.json", described)
        text = (
            f"FID {fid:.4g} and KID {kid:.3g} ± {error:.2g} ({named}), "
            f"between {len(one):,} and {counted(len(other), 'image')}."
        )
        if min(len(one), len(other)) < _ENOUGH:
            text += (
                " With so few, FID is biased upwards: compare it only at equal counts. KID is not."
            )
        return Outcome(text, described)

    def _chosen(self, path: Path) -> Dataset:
        dataset = Dataset(path).holding(self.use, "eyes")
        if len(dataset) < 2:
            raise EyesetError(f"fid needs two images or more, and {path} has {len(dataset)}.")
        rng = rng_for(self.use, self.seed, dataset.manifest.digest)
        return dataset.take(rng.permutation(len(dataset))[: self.limit])


def _through(features: Callable[[Sequence[np.ndarray]], np.ndarray], rows: Dataset) -> np.ndarray:
    images = iter(
        parallel_map(lambda at: small_image(rows[at], (_SIDE, _SIDE), 3), range(len(rows)), "fid")
    )
    return np.concatenate(
        [features(batch) for batch in iter(lambda: [*islice(images, _BATCH)], [])]
    )


def _short(value: float) -> float:
    return float(f"{value:.5g}")
