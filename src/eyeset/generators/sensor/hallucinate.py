"""The `hallucinate` step."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS
from eyeset.eye.sample import Sample
from eyeset.eye.strip import Strip, strip_of
from eyeset.generators.sensor.dictionary import FILE_NAME, CoupledDictionary, hallucinate
from eyeset.steps.kinds import Generate
from eyeset.steps.parallel import parallel_map
from eyeset.steps.step import Outcome

_BATCH = 128  # probes that share each location's Gram matrix


class Hallucinate(Generate):
    """Carry a dataset's probes to the gallery sensor's look, as iris strips.

    The result is a collage of the dictionary's irises. It can help the people in the
    dictionary and harm everyone else: `eyeset match DS --probes OUT` reports both.
    """

    use = "hallucinate"
    needs = "sensor"

    def build(self, folder: Path) -> Outcome:
        model, dataset = self.generator(), Dataset(self.dataset).holding(self.use, "eyes")
        recipe, gallery, probe = model.recipe, model.details["gallery"], model.details["probe"]
        probes = dataset.take(np.flatnonzero([name == probe for name in dataset.column("sensor")]))
        if not probes:
            raise EyesetError(f"hallucinate needs rows of sensor {probe}; {dataset.path} has none.")
        if not any(probes.column("dilation")):
            raise EyesetError(f"hallucinate needs masks or circles, and {dataset.path} has none.")
        dictionary = CoupledDictionary(**load_file(model.verified(self.model, FILE_NAME)))
        atoms = set(model.details["images"])
        enrolled = {(name, s) for name, ids in model.fitted_on.subjects.items() for s in ids}

        def carried(sample: Sample, greys: np.ndarray, strip: Strip) -> Sample:
            return sample.child(
                f"as-{gallery}",
                "hallucinated",
                picture=Picture(np.clip(greys + 0.5, 0, 255).astype(np.uint8)),
                labels=Picture(strip.valid * np.uint8(IRIS)),
                regions=("iris",),
                geometry=Geometry(),
                geometry_source=None,
                bit_depth=8,
            ).noting(
                looks_like=gallery, in_dictionary=(sample.population, sample.subject) in enrolled
            )

        def work(start: int) -> list[Sample | Rejection]:
            kept: list[tuple[Sample, Strip]] = []
            items: list[Sample | Rejection] = []
            for sample in probes.take(range(start, min(start + _BATCH, len(probes)))):
                if sample.picture.digest in atoms:
                    items.append(
                        Rejection(sample.id, "the dictionary holds this very image", False)
                    )
                elif strip := strip_of(sample, recipe["rows"], recipe["columns"]):
                    kept.append((replace(sample, picture=Picture(strip.grey), labels=None), strip))
                else:
                    items.append(Rejection(sample.id, "it has no pupil inside a known iris"))
            if kept:
                strips = np.stack([strip.patched() for _, strip in kept])
                made = hallucinate(
                    strips, dictionary, recipe["patch"], recipe["stride"], recipe["atoms"]
                )
                items += [
                    carried(sample, greys, strip).packed()
                    for (sample, strip), greys in zip(kept, made, strict=True)
                ]
            return items

        batches = parallel_map(work, range(0, len(probes), _BATCH), self.use)
        outcome = self.store(folder, chain.from_iterable(batches), "strips")
        if not outcome.counts["rows"]:
            raise EyesetError(f"Every usable {probe} image of {dataset.path} is in the dictionary.")
        if left_out := outcome.counts["rejected"]:
            why = "are in the dictionary or have no circles (see rejected.parquet)"
            return replace(outcome, text=f"{outcome.text} {left_out:,} other probes {why}.")
        return outcome

    def remark(self, index: pa.Table) -> str:
        enrolled = sum(index["in_dictionary"].to_pylist()) if len(index) else 0
        return f"{enrolled:,} are of people in the dictionary, {len(index) - enrolled:,} of others."
