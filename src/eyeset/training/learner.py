"""From rows with masks to a trained network: the part that `train` and `compare` share."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, JsonValue

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.schema import regions_in
from eyeset.eye.regions import in_order
from eyeset.networks.design import Architecture, Design
from eyeset.steps.seeding import rng_for, stable_hash
from eyeset.training.lessons import Lessons, checks
from eyeset.training.schedule import Schedule

if TYPE_CHECKING:
    from eyeset.networks.architectures import Network

_FROM_SCRATCH, _FINE_TUNING = 6e-3, 3e-4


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
    anchor: float = Field(
        0.5, ge=0, lt=1, description="Share of a starting model's weights that the result keeps."
    )

    def learn(
        self,
        architecture: Architecture,
        parts: Sequence[Dataset],
        val: Dataset,
        schedule: Schedule,
        seed: int,
        start: Path | None = None,
    ) -> tuple["Network", Design]:
        """Train on the rows of `parts`, from the weights of the model at `start` if given."""
        from eyeset.networks.architectures import Network
        from eyeset.networks.tensors import WEIGHTS, blend, load_weights, seeded
        from eyeset.training.descent import descend

        design = self._design(architecture, parts, start)
        lessons = Lessons(parts, design, self.real_share)
        rate = self.learning_rate or (_FINE_TUNING if start or self.pretrained else _FROM_SCRATCH)
        run: JsonValue = [
            self.model_dump(mode="json", include={*Learner.model_fields}),
            [design.model_dump_json(), schedule.most, schedule.patient, seed],
            [[rows.manifest.digest, stable_hash(*rows.column("id"))] for rows in (*parts, val)],
            Manifest.read(start).digest if start else None,
        ]
        with seeded(seed):
            network = Network(design, self.pretrained and not start)
            if start:
                load_weights(network, Manifest.read(start).verified(start, WEIGHTS))
            earlier = deepcopy(network) if start and self.anchor else None
            network.train(earlier is None)  # a few frames would skew the norms' statistics
            descend(
                network,
                lambda step: lessons.batch(self.batch, rng_for("train", seed, step)),
                checks(val, design),
                schedule,
                rate,
                run,
            )
        if earlier:
            blend(network, earlier, self.anchor)
        return network, design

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
