"""Making datasets to measure on."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import eyeset
from eyeset.eye.geometry import Geometry
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import DatasetStep


def stored(samples: Iterable[Sample], path: Path) -> eyeset.Dataset:
    class Stored(DatasetStep):
        use = "stored"

        def build(self, folder):
            return self.store(folder, samples)

    Stored().run(path)
    return eyeset.open(path)


def unlabelled(sample: Sample) -> Sample:
    """`sample` without its mask and circles."""
    nothing = {"labels": None, "regions": (), "label_source": None, "geometry_source": None}
    return replace(sample, geometry=Geometry(), **nothing)
