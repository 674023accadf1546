"""Stand-ins for the steps that train, which are slow."""

from pathlib import Path
from typing import Annotated

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import write_json
from eyeset.datasets.people import People
from eyeset.eye.picture import Picture, encode
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Fit, Generate
from eyeset.steps.step import DatasetPath, Input, Outcome, Step


class FitShade(Fit):
    use = "shade"

    def build(self, folder):
        rows = Dataset(self.dataset).in_splits("train")
        (folder / "shade.csv").write_text(str(np.mean([eye.image.mean() for eye in rows])))
        return Outcome("Fitted.", fitted_on=People.of(rows.table))


class Paint(Generate):
    use = "paint"
    needs = "shade"

    def build(self, folder):
        shade = float((self.model / "shade.csv").read_text())
        painted = (
            Sample(
                f"{eye.id}~painted",
                Picture(np.uint8(eye.image // 2 + shade / 2)),
                eye.labels,
                eye.regions,
                eye.geometry,
                origin="generated",
                parent=eye.id,
            )
            for eye in Dataset(self.dataset)
        )
        return self.store(folder, painted)


class Learn(Step):
    use = "learn"
    makes = "model"

    dataset: DatasetPath

    def build(self, folder):
        (folder / "curve.csv").write_text("step,loss,val_loss\n1,0.9,1.0\n2,0.5,\n3,0.2,0.4\n")
        fitted_on = People.of(Dataset(self.dataset).in_splits("train").table)
        return Outcome("Learnt.", {"loss": 0.2}, fitted_on=fitted_on)


class Score(Step):
    use = "score"
    makes = "report"

    model: Annotated[Path, Input("model")]

    def build(self, folder):
        write_json(folder / "metrics.json", {"frames": 4, "iou": {"iris": 0.875}, "miou": 0.75})
        (folder / "by-size.csv").write_text("model,size,iou\na,1,.5\na,2,.6\nb,1,.7\nb,2,.8\n")
        (folder / "errors.png").write_bytes(encode(np.zeros((8, 8), np.uint8)))
        return Outcome("Scored.")
