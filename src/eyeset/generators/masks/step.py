"""The `masks` step, and its form for the `generate` verb."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, Field

from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import REGIONS
from eyeset.eye.sample import Sample
from eyeset.generators.arrays import kept
from eyeset.generators.masks.paper import FRAME, paper_shapes
from eyeset.generators.masks.priors import Priors
from eyeset.steps.frames import usual
from eyeset.steps.kinds import Generate, Source
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Input, Outcome, Seed
from eyeset.steps.storing import write_made

_PREVIEW_GREYS = np.resize(np.array([150, 210, 90, 10], np.uint8), 256)


class Sampling(BaseModel):
    count: int = Field(100, ge=1, le=100_000_000, description="Masks to draw.")
    spread: float = Field(
        1.0, gt=0, le=10, description="Factor on the priors' deviations. Their ranges still hold."
    )
    seed: Seed = 0

    def drawn(self, number: int, priors: Priors | None, frame: tuple[int, int]) -> Sample:
        rng = rng_for("masks", self.seed, number)
        shapes = priors.draw(rng, self.spread, frame) if priors else paper_shapes(rng, self.spread)
        mask = shapes.mask(frame)
        return Sample(
            id=f"{'fitted-' if priors else ''}mask-{self.seed}-{number:06d}",
            picture=Picture(cv2.LUT(mask, _PREVIEW_GREYS)),
            labels=Picture(mask),
            regions=REGIONS,
            geometry=Geometry(shapes.pupil, shapes.iris),
            geometry_source="exact",
            origin="generated",
            label_source="exact",
            extra=shapes.opening._asdict(),
        )


class Masks(Sampling, Source):
    """Sample masks from the 11 parameters of Putri et al., with their priors or fitted ones.

    Each row's image is only a flat preview: `synthesize` turns the masks into eyes.
    """

    use = "masks"
    content = "masks"

    model: Annotated[Path | None, Input("generator")] = Field(
        None, description="Priors from `eyeset fit masks`. Without: the paper's, at 640x480."
    )

    @cached_property
    def _priors(self) -> Priors | None:
        return _priors_in(self.model) if self.model else None

    def size(self) -> int:
        return self.count

    def make(self, number: int) -> Sample:
        width, height = self._priors.frame.tolist() if self._priors else FRAME
        return self.drawn(number, self._priors, (width, height))

    def build(self, folder: Path) -> Outcome:
        outcome = super().build(folder)
        inherits = self.model and "licence" not in self.model_fields_set
        return replace(outcome, licence=()) if inherits else outcome


class MasksLike(Sampling, Generate):
    """Sample masks from fitted priors, at the frame size of a dataset.

    This is `masks --model` for params.yaml, where a source cannot wait for a fit.
    """

    use = "masks-like"
    needs = "fit-masks"

    def build(self, folder: Path) -> Outcome:
        priors = _priors_in(self.model)
        like = Dataset(self.dataset, streamed=True).holding(self.use, "eyes")
        width, height = usual(like, "width", "height")

        def make(number: int) -> list[Sample]:
            return [self.drawn(number, priors, (width, height))]

        return self.finish(folder, *write_made(folder, make, range(self.count), self.use), "masks")


def _priors_in(model: Path) -> Priors:
    if not (arrays := kept(model, "priors")):
        raise EyesetError(f"{model} holds no mask priors. `eyeset fit masks DS` makes them.")
    return Priors(**arrays)
