"""The `fit pix2pix` step."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.datasets.schema import TRAINING, regions_in
from eyeset.errors import counted
from eyeset.eye.regions import IRIS, NONE, PUPIL, hull
from eyeset.steps.frames import Frames, usual
from eyeset.steps.kinds import Fit
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Outcome, Seed

_CROP = 0.95  # the paper's 608 of 640


def _number(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class FitPix2Pix(Fit):
    """Fit a pix2pix that turns masks into images like a dataset's training rows."""

    use = "pix2pix"

    size: Annotated[Literal[32, 64, 128, 256, 512], BeforeValidator(_number)] = Field(
        128, description="Side of the square that the network works in. The paper's is 256."
    )
    width: int = Field(16, ge=2, le=256, description="Channels of the first layer.")
    steps: int = Field(1000, ge=1, le=10_000_000, description="Training steps.")
    batch: int = Field(4, ge=1, le=1024, description="Images a step. The paper's is 64.")
    learning_rate: float = Field(1e-3, gt=0, le=0.1, description="Adam's. The paper's is 0.0001.")
    seed: Seed = 0

    def build(self, folder: Path) -> Outcome:
        purpose = "fit pix2pix"
        rows = Dataset(self.dataset).holding(purpose, "eyes").labelled(purpose, *TRAINING)

        from eyeset.generators.pix2pix.adversarial import contest, cropped_and_flipped
        from eyeset.networks.pix2pix import Discriminator, Generator
        from eyeset.networks.tensors import save_weights, seeded

        width, height, channels = usual(rows, "width", "height", "channels")
        side, rng = round(self.size / _CROP), rng_for(self.use, self.seed)
        frames = Frames(rows, (side, side), channels).shuffled(rng)
        with seeded(self.seed):
            generator = Generator(self.size, self.width, channels)
            errors = contest(
                generator,
                Discriminator(self.width, channels),
                (cropped_and_flipped(frame, self.size, rng) for frame in frames),
                self.steps,
                self.batch,
                self.learning_rate,
            )
        save_weights(generator, folder)

        regions = regions_in(rows.table)
        error = round(255 * float(np.mean(errors[-50:])), 2)
        return Outcome(
            f"Fitted a {self.size} px pix2pix on {counted(len(rows), 'row')} in {self.steps:,} "
            f"steps, for {width}x{height} {'colour' if channels == 3 else 'grey'} images. "
            f"Its mean error on them is {error} grey levels.",
            details={
                "frame": [width, height],
                "channels": channels,
                "regions": regions,
                "pupil_label": _pupil_label(rows, regions),
                "iris_share": iris_share(rows),
                "mean_error": error,
            },
            counts={"rows": len(rows)},
            fitted_on=People.of(rows.table),
        )


def iris_share(dataset: Dataset) -> float | None:
    """The median iris radius, as a share of the frame's width."""
    pairs = zip(dataset.column("iris_r"), dataset.column("width"), strict=True)
    shares = [radius / width for radius, width in pairs if radius]
    return float(np.median(shares)) if shares else None


def _pupil_label(rows: Dataset, regions: tuple[str, ...]) -> int:
    """What this source's masks put where the pupil is: its own label, iris, or a hole."""
    if "pupil" in regions or "iris" not in regions:
        return PUPIL if "pupil" in regions else NONE
    irises = [np.asarray(rows[at].mask) == IRIS for at in range(0, len(rows), len(rows) // 16 + 1)]
    solidity = np.median([iris.sum() / max(hull(iris).sum(), 1) for iris in irises])
    return IRIS if solidity > 0.95 else NONE
