"""Rebuild the model that ships in the package, from rendered eyes alone."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from eyeset.datasets.manifest import Manifest
from eyeset.datasets.people import People
from eyeset.generators.render.step import Render
from eyeset.networks.design import SHIPPED
from eyeset.networks.tensors import WEIGHTS
from eyeset.training.train import Train

SEED = 7_140_263_985  # of people whom no other rendered set will hold by chance
EYES = {"conditions": "wide", "count": 28_000, "width": 192, "height": 144, "test": 0, "val": 0.005}
TRAINING = {"steps": 15_000, "batch": 16}


def ship(model: Path, eyes: dict) -> None:
    manifest = Manifest.read(model)
    shutil.copyfile(model / WEIGHTS, SHIPPED / WEIGHTS)
    changes = {
        "files": {WEIGHTS: manifest.files[WEIGHTS]},
        "details": {**manifest.details, "trained_on": eyes},
        # Their ids, 001 and up, would be taken for a user's own subjects of the same ids.
        "fitted_on": People(),
    }
    manifest.model_copy(update=changes).write(SHIPPED)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        eyes, model = Path(scratch, "eyes"), Path(scratch, "model")
        print(Render(**EYES, seed=SEED).run(eyes).text, flush=True)
        print(Train(dataset=eyes, **TRAINING).run(model).text)
        print((model / "curve.csv").read_text())
        ship(model, Manifest.read(eyes).recipe)
