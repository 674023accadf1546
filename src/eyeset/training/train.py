"""The `train` step."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.datasets.results import write_csv
from eyeset.datasets.schema import TRAINING
from eyeset.errors import counted
from eyeset.networks.design import Architecture, ModelOrShipped
from eyeset.steps.step import DatasetPath, Input, Outcome, Seed, Step
from eyeset.training.learner import Learner
from eyeset.training.schedule import Schedule


class Train(Learner, Step):
    """Train a segmenter on a dataset's masks.

    It learns from rows in `train` or in no split. Regions that a row does not label count
    neither for it nor against it. With few masks, use `--start shipped`. If it is
    stopped, the same command goes on from its last checkpoint.
    """

    use = "train"
    makes = "model"

    dataset: DatasetPath
    network: Architecture = Field("unet", description="Ours, or one with a ResNet-18 encoder.")
    start: Annotated[ModelOrShipped | None, Input("model")] = Field(
        None, description="Go on from this model, or from `shipped`, keeping its network."
    )
    steps: int = Field(800, ge=1, le=10_000_000, description="Training steps.")
    plateau: bool = Field(False, description="Stop sooner, once the val loss no longer falls.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        fixed = sorted({"network", "pretrained", "size", "width"} & self.model_fields_set)
        if self.start and fixed:
            raise ValueError(f"`{fixed[0]}` comes from the model that `start` names")
        if self.pretrained and self.network == "unet":
            raise ValueError("`unet` has no pretrained encoder; `resnet-unet` has")
        return self

    def build(self, folder: Path) -> Outcome:
        labelled = Dataset(self.dataset).holding(self.use, "eyes").labelled(self.use)
        rows, val = labelled.labelled(self.use, *TRAINING), labelled.in_splits("val")
        schedule = Schedule(self.steps, self.plateau)
        network, design = self.learn(self.network, [rows], val, schedule, self.seed, self.start)

        from eyeset.networks.tensors import save_weights

        save_weights(network.half(), folder)
        write_csv(folder / "curve.csv", ["step", "loss", "val_loss"], schedule.curve)
        parameters = sum(weight.numel() for weight in network.parameters())
        loss = schedule.curve[-1]["loss"]
        words = [
            f"Trained a {design.network} of {parameters / 1e6:.2f}M parameters on "
            f"{counted(len(rows), 'row')} for {schedule.end:,} steps. Loss {loss}."
        ]
        if self.plateau and not schedule.plateau:
            words.append("It had not reached its plateau: raise `steps`.")
        if borrowed := rows.column("label_source").count("model"):
            words.append(f"{borrowed:,} of the masks are a model's, not ground truth.")
        details = {"parameters": parameters, "steps": schedule.end, "loss": loss}
        return Outcome(
            " ".join(words),
            details=design.model_dump(mode="json") | details,
            counts={"rows": len(rows)},
            fitted_on=People.of(rows.table),
        )
