"""From rows with masks to a trained network: the part that `train` and `compare` share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel, Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.schema import regions_in
from eyeset.eye.regions import in_order
from eyeset.networks.design import Architecture, Design
from eyeset.steps.frames import Frame, Frames
from eyeset.steps.seeding import rng_for
from eyeset.training.augmentation import augmented, steady
from eyeset.training.schedule import Schedule

if TYPE_CHECKING:
    from eyeset.networks.architectures import Network

_CURVE_FRAMES = 64  # of the val split
_FROM_SCRATCH, _FINE_TUNING = 6e-3, 5e-4


@dataclass(frozen=True)
class Learnt:
    network: "Network"
    design: Design
    curve: list[dict[str, float]]
    schedule: Schedule


class Learner(BaseModel):
    """The parameters of a step that trains segmenters."""

    pretrained: bool = Field(
        False, description="Download ImageNet weights for the encoder. Not for `unet`."
    )
    size: int = Field(128, ge=64, le=2048, multiple_of=32, description="Width of a network's view.")
    width: int = Field(16, ge=2, le=256, description="Channels of the U-Net's first level.")
    batch: int = Field(8, ge=2, le=1024, description="Images a step.")
    learning_rate: float | None = Field(
        None,
        gt=0,
        le=0.1,
        description=f"At its peak: {_FROM_SCRATCH}, or {_FINE_TUNING} from trained weights.",
    )
    real_share: float = Field(
        0.25, ge=0, le=1, description="Least share of photographs that a person labelled, if any."
    )

    def learn(
        self,
        architecture: Architecture,
        parts: Sequence[Dataset],
        val: Dataset,
        schedule: Schedule,
        seed: int,
        start: Path | None = None,
    ) -> Learnt:
        """Train on the rows of `parts`, from the weights of the model at `start` if given."""
        from eyeset.networks.architectures import Network
        from eyeset.networks.tensors import WEIGHTS, load_weights, seeded
        from eyeset.training.descent import descend

        design = self._design(architecture, parts, start)
        rng = rng_for("train", seed)
        some = val.take(rng.permutation(len(val))[:_CURVE_FRAMES])
        held_out = [steady(frame, design) for frame in _frames(some, design)]
        views = (augmented(frame, design, rng) for frame in self._drawn(parts, design, rng))
        rate = self.learning_rate or (_FINE_TUNING if start or self.pretrained else _FROM_SCRATCH)
        with seeded(seed):
            network = Network(design, self.pretrained and not start)
            if start:
                load_weights(network, Manifest.read(start).verified(start, WEIGHTS))
            curve = descend(network, views, held_out, schedule, self.batch, rate)
        return Learnt(network, design, curve, schedule)

    def _design(
        self, architecture: Architecture, parts: Sequence[Dataset], start: Path | None
    ) -> Design:
        regions = {region for part in parts for region in regions_in(part.table)}
        if start:
            earlier = Design.model_validate(Manifest.read(start, "model").details)
            return earlier.model_copy(update={"regions": in_order({*regions, *earlier.regions})})
        return Design(
            network=architecture,
            width=self.width,
            size=self.size,
            channels=max(max(part.column("channels")) for part in parts),
            regions=in_order(regions),
        )

    def _drawn(
        self, parts: Sequence[Dataset], design: Design, rng: np.random.Generator
    ) -> Iterator[Frame]:
        """Frames without end. A few real masks are not drowned by thousands of made ones."""
        pools = [
            (real, part.take(rows))
            for part in parts
            for real in (True, False)
            if len(rows := np.flatnonzero(_real_masks(part) == real))
        ]
        is_real = np.array([real for real, _ in pools])
        shares = np.array([len(rows) for _, rows in pools]) / sum(map(len, parts))
        if 0 < (natural := shares[is_real].sum()) < self.real_share and not is_real.all():
            shares *= np.where(
                is_real, self.real_share / natural, (1 - self.real_share) / (1 - natural)
            )
        streams = [_frames(rows, design).shuffled(rng) for _, rows in pools]
        while True:
            yield from (next(streams[pool]) for pool in rng.choice(len(pools), 256, p=shares))


def _real_masks(rows: Dataset) -> np.ndarray:
    kinds = zip(rows.column("origin"), rows.column("label_source"), strict=True)
    return np.array([origin == "real" and by != "model" for origin, by in kinds])


def _frames(rows: Dataset, design: Design) -> Frames:
    # Larger than a view, so that a close view of a small eye still has detail.
    return Frames(rows, 5 * design.size // 2, 1 if design.channels == 1 else None)
