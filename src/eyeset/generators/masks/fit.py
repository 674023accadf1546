"""The `fit masks` step."""

from pathlib import Path

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import WHO, People
from eyeset.errors import EyesetError, counted
from eyeset.generators.arrays import keep
from eyeset.generators.masks.priors import PARAMETERS, Priors, measured
from eyeset.generators.sources import labelling_note, training_rows
from eyeset.networks.labeller import labelled
from eyeset.steps.frames import usual
from eyeset.steps.kinds import Fit
from eyeset.steps.parallel import parallel_map
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Outcome


class FitMasks(Fit):
    """Fit the 11 mask parameters to a dataset's training rows, for `masks --model`."""

    use = "fit-masks"

    def build(self, folder: Path) -> Outcome:
        rows = training_rows(Dataset(self.dataset, streamed=True), "fit masks")

        def read(position: int) -> np.ndarray | None:
            sample = labelled(rows[position])
            return measured(sample) if sample.labels else None

        found = list(parallel_map(read, range(len(rows)), "fit masks", portable=True))
        note = labelling_note(rows, [at for at, vector in enumerate(found) if vector is not None])
        vectors = np.array([v for v in found if v is not None and not np.isnan(v).all()])
        if not len(vectors):
            raise EyesetError(
                f"fit masks needs irises, and no training mask of {self.dataset} shows one. "
                "Ingest it with --masks iris=DIR, or with no masks to use the shipped model's."
            )
        width, height = usual(rows, "width", "height")
        priors = Priors.of(vectors, (width, height), rng_for(self.use))
        keep(folder, "priors", vars(priors))

        text = f"Fitted mask priors on {counted(len(vectors), 'row')}, for {width}x{height} frames."
        papers = [name for name, count in zip(PARAMETERS, priors.rows, strict=True) if not count]
        if papers:
            text += f" The masks do not show {', '.join(papers)}: those are the paper's."
        return Outcome(
            text + note,
            details={"frame": [width, height], "from_the_paper": papers},
            counts={"rows": len(vectors)},
            fitted_on=People.of(rows.select(*WHO)),
        )
