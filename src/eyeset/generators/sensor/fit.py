"""The `fit sensor` step."""

from collections import defaultdict
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from safetensors.numpy import save

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.datasets.schema import TRAINING, geometry_of
from eyeset.errors import EyesetError, counted, suggest
from eyeset.eye.strip import strip_of
from eyeset.generators.sensor.dictionary import FILE_NAME, CoupledDictionary, best_turns
from eyeset.steps.kinds import Fit
from eyeset.steps.parallel import parallel_map
from eyeset.steps.step import Outcome


class FitSensor(Fit):
    """Fit a coupled dictionary to training irises that two sensors both saw.

    The dictionary holds those people's iris strips, and carries their dataset's licence.
    """

    use = "sensor"

    gallery: str | None = Field(
        None, description="The sensor whose look to imitate. Of two, the first by name."
    )
    probe: str | None = Field(None, description="The sensor whose probes will be carried over.")
    pairs: int = Field(1, ge=1, le=100, description="Pairs of images to take from each eye.")
    rows: int = Field(30, ge=4, le=256, description="Of a strip, from pupil to limbus.")
    columns: int = Field(180, ge=32, le=2048, description="Of a strip, once round.")
    patch: int = Field(17, ge=2, description="Side of a patch.")
    stride: int = Field(4, ge=1, description="Between patches.")
    atoms: int = Field(5, ge=1, le=64, description="Atoms that OMP may use for a patch.")

    @model_validator(mode="after")
    def _patches_tile(self) -> Self:
        if not self.stride <= self.patch <= min(self.rows, self.columns):
            raise ValueError(
                "`patch` must be at least `stride`, and fit within `rows` and `columns`"
            )
        return self

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset).holding("fit sensor", "eyes")
        gallery, probe = self._sensors(dataset)
        training = dataset.in_splits(*TRAINING)
        pairs = self._pairs(training, gallery, probe)

        def aligned(pair: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
            strips = [strip_of(training[position], self.rows, self.columns) for position in pair]
            first, second = (strip.patched() for strip in strips if strip)
            return first, np.roll(second, best_turns(second[None], first[None])[0], axis=1)

        sides = zip(*parallel_map(aligned, pairs, "fit sensor"), strict=True)
        dictionary = CoupledDictionary(*map(np.stack, sides))
        (folder / FILE_NAME).write_bytes(save(dictionary._asdict()))
        used = training.take([position for pair in pairs for position in pair])
        return Outcome(
            f"Fitted a dictionary from {probe} to {gallery} on {counted(len(pairs), 'pair')} of "
            "strips. It holds those irises: treat it as you treat their dataset.",
            details={"gallery": gallery, "probe": probe, "images": used.column("image_sha256")},
            counts={"pairs": len(pairs)},
            fitted_on=People.of(used.table),
        )

    def _sensors(self, dataset: Dataset) -> tuple[str, str]:
        sensors = list(dataset.manifest.counts["sensors"])
        if len(sensors) < 2:
            has = f"only {sensors[0]}" if sensors else "no `sensor` column"
            raise EyesetError(f"fit sensor needs a second sensor, and {dataset.path} has {has}.")
        for name in filter(None, (self.gallery, self.probe)):
            if name not in sensors:
                raise EyesetError(
                    f"{dataset.path} has no sensor `{name}`. {suggest(name, sensors)}"
                )
        if len(sensors) > 2 and not (self.gallery and self.probe):
            raise EyesetError(
                f"{dataset.path} has sensors {', '.join(sensors)}. Name a `gallery` and a `probe`."
            )
        others = (sensor for sensor in sensors if sensor not in (self.gallery, self.probe))
        gallery, probe = self.gallery or next(others), self.probe or next(others)
        if gallery == probe:
            raise EyesetError(f"`gallery` and `probe` are both {gallery}; they must differ.")
        return gallery, probe

    def _pairs(self, training: Dataset, gallery: str, probe: str) -> list[tuple[int, int]]:
        captures: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for position, row in enumerate(training.table.to_pylist()):
            if row["subject"] and row["origin"] != "augmented" and geometry_of(row).ring():
                captures[row["population"], row["subject"], row["eye"]][row["sensor"]].append(
                    position
                )
        if not captures:
            lacks = "masks or circles" if any(training.column("subject")) else "subject ids"
            raise EyesetError(
                f"fit sensor needs {lacks}, and no training row of {training.path} has them."
            )
        pairs = [
            pair
            for eye in captures.values()
            for pair in zip(eye[gallery][: self.pairs], eye[probe], strict=False)
        ]
        if not pairs:
            raise EyesetError(
                f"fit sensor needs an eye that both {gallery} and {probe} saw, "
                f"and the training rows of {training.path} have none."
            )
        return pairs
