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
FRAMES = {"width": 192, "height": 144, "test": 0, "val": 0.005}
STAGES = [
    ({"conditions": "wide", "count": 28_000, "seed": SEED}, {"steps": 15_000}),
    (
        {"conditions": "hard", "count": 8000, "seed": SEED + 1},
        {"steps": 2000, "learning_rate": 1.5e-3, "anchor": 0},
    ),
]


def ship(model: Path) -> None:
    manifest = Manifest.read(model)
    shutil.copyfile(model / WEIGHTS, SHIPPED / WEIGHTS)
    changes = {
        "files": {WEIGHTS: manifest.files[WEIGHTS]},
        "details": {
            **manifest.details,
            "steps": sum(training["steps"] for _, training in STAGES),
            "stages": STAGES,
        },
        "counts": {"rows": sum(eyes["count"] for eyes, _ in STAGES)},
        # Their ids, 001 and up, would be taken for a user's own subjects of the same ids.
        "fitted_on": People(),
    }
    manifest.model_copy(update=changes).write(SHIPPED)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        start = None
        for number, (drawing, training) in enumerate(STAGES):
            eyes, model = Path(scratch, f"eyes-{number}"), Path(scratch, f"model-{number}")
            print(Render(**drawing, **FRAMES).run(eyes).text)
            print(Train(dataset=eyes, start=start, batch=16, **training).run(model).text)
            start = model
        ship(model)
