"""The `train` step."""

from pathlib import Path

import numpy as np
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.datasets.results import write_csv
from eyeset.datasets.schema import TRAINING, regions_in
from eyeset.errors import EyesetError, counted
from eyeset.steps.frames import Frames, usual
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import DatasetPath, Outcome, Seed, Step
from eyeset.training.augmentation import augmented

_CURVE_FRAMES = 64  # of the val split


class Train(Step):
    """Train a U-Net on a dataset's masks.

    It learns from rows in `train` or in no split. Regions that a row does not label count
    neither for it nor against it.
    """

    use = "train"
    makes = "model"

    dataset: DatasetPath
    size: int = Field(
        160, ge=64, le=2048, multiple_of=32, description="Longer side of the network's input."
    )
    width: int = Field(16, ge=2, le=256, description="Channels of the first level.")
    steps: int = Field(800, ge=1, le=10_000_000, description="Training steps.")
    batch: int = Field(8, ge=2, le=1024, description="Images a step.")
    learning_rate: float = Field(5e-3, gt=0, le=0.1, description="AdamW's, at its peak.")
    seed: Seed = 0

    def build(self, folder: Path) -> Outcome:
        labelled = Dataset(self.dataset).holding(self.use, "eyes").labelled(self.use)
        rows, val = labelled.labelled(self.use, *TRAINING), labelled.in_splits("val")

        from eyeset.networks.tensors import save_weights, seeded
        from eyeset.networks.unet import STRIDE, UNet
        from eyeset.training.descent import descend

        sides = np.array(usual(rows, "width", "height"))
        width, height = (
            (np.ceil(sides / sides.max() * self.size / STRIDE) * STRIDE).astype(int).tolist()
        )
        channels = max(rows.column("channels"))
        regions = regions_in(rows.table)
        rng = rng_for(self.use, self.seed)
        frames = Frames(rows, (width, height), channels).shuffled(rng)
        held_out = Frames(
            val.take(rng.permutation(len(val))[:_CURVE_FRAMES]), (width, height), channels
        )
        with seeded(self.seed):
            network = UNet(channels, self.width, regions)
            curve = descend(
                network,
                (augmented(frame, rng) for frame in frames),
                [held_out[position] for position in range(len(held_out))],
                self.steps,
                self.batch,
                self.learning_rate,
            )
        if not np.isfinite(curve[-1]["loss"]):
            raise EyesetError(
                f"Training diverged. Lower `learning_rate` from {self.learning_rate}."
            )
        save_weights(network, folder)
        write_csv(folder / "curve.csv", ["step", "loss", "val_loss"], curve)

        parameters = sum(weight.numel() for weight in network.parameters())
        return Outcome(
            f"Trained a U-Net of {parameters / 1e6:.2f}M parameters at {width}x{height} on "
            f"{counted(len(rows), 'row')} for {self.steps:,} steps. Loss {curve[-1]['loss']}.",
            details={
                "frame": [width, height],
                "channels": channels,
                "regions": regions,
                "parameters": parameters,
                "loss": curve[-1]["loss"],
            },
            counts={"rows": len(rows)},
            fitted_on=People.of(rows.table),
        )
