"""The `hallucinate` step."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import Index
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.people import WHO, People
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS
from eyeset.eye.sample import Sample
from eyeset.eye.strip import Strip
from eyeset.generators.arrays import kept
from eyeset.generators.sensor.captures import eyes_of
from eyeset.generators.sensor.translator import METHODS, Translator
from eyeset.networks.locating import located
from eyeset.steps.kinds import Generate
from eyeset.steps.parallel import parallel_map
from eyeset.steps.step import Outcome
from eyeset.steps.storing import write_made

_BATCH = 256  # probes that share the dictionary's work at each location


class Hallucinate(Generate):
    """Carry a dataset's probes to the gallery sensor's look, as iris strips.

    Where `fit sensor` found that no change does best, the strips are the probes' own, and keep
    their origin. `eyeset match DS --probes OUT` scores them beside the untouched probes.
    """

    use = "hallucinate"
    needs = "sensor"

    def build(self, folder: Path) -> Outcome:
        model, dataset = self.generator(), Dataset(self.dataset, streamed=True)
        fit = model.details
        dataset.holding(self.use, "eyes")
        probes = dataset.take(np.flatnonzero([s == fit["probe"] for s in dataset.column("sensor")]))
        if not probes:
            raise EyesetError(
                f"hallucinate needs rows of sensor {fit['probe']}; {dataset.path} has none."
            )
        People.of(probes.select(*WHO)).shared_with(model.fitted_on)  # stops if ids are ambiguous
        starts = range(0, len(probes), _BATCH)
        index, rejections = write_made(folder, self._maker(probes, model), starts, self.use)
        reasons = Counter(rejection.reason for rejection in rejections)
        left_out = "; ".join(f"{count:,} because {reason}" for reason, count in reasons.items())
        if not index:
            raise EyesetError(f"Every probe of {dataset.path} is refused: {left_out}.")
        outcome = self.finish(folder, index, rejections, "strips")
        lines = (
            outcome.text,
            left_out and f"Refused (see rejected.parquet): {left_out}.",
            fit["verdict"],
        )
        translator = {"method": fit["method"], "verdict": fit["verdict"], **fit["populations"]}
        details = outcome.details | {"translator": translator}
        return replace(outcome, text="\n".join(filter(None, lines)), details=details)

    def remark(self, index: Index) -> str:
        seen = sum(index["in_dictionary"].to_pylist())
        return f"{seen:,} are of people that the fit saw, {len(index) - seen:,} of others."

    def _maker(self, probes: Dataset, model: Manifest) -> Callable[[int], Iterator[object]]:
        fit, translator, shape = model.details, None, (ROWS, COLUMNS)
        if fit["method"] != "none":
            translator = Translator(METHODS[fit["method"]], kept(self.model, "translator"))
            shape = model.recipe["rows"], model.recipe["columns"]
        held, strangers = set(fit["images"] if translator else ()), np.zeros(len(probes), bool)
        if fit["closed_set"]:
            strangers = np.isin(eyes_of(probes), fit["enrolled"], invert=True)
        was_seen = model.fitted_on.lookup()

        def unwrapped(position: int) -> tuple[Sample, Strip] | Rejection:
            sample = probes[position]
            if strangers[position]:
                return Rejection(sample.id, "its eye is not enrolled in this closed set")
            if sample.picture.digest in held:
                return Rejection(sample.id, "the dictionary holds this very image", False)
            strip, _, finder, failure = located(sample, *shape)
            if strip is None:
                return Rejection(sample.id, str(failure))
            child = sample.child(
                f"as-{fit['gallery']}" if translator else "strip",
                "hallucinated" if translator else sample.origin,
                picture=Picture(strip.grey),
                labels=Picture(strip.valid * np.uint8(IRIS)),
                regions=("iris",),
                label_source=sample.label_source if finder == "dataset" else "model",
                geometry=Geometry(),
                geometry_source=None,
                bit_depth=8,
            )
            known = was_seen(sample.population, sample.subject)
            return child.noting(looks_like=fit["gallery"], in_dictionary=known), strip

        def make(start: int) -> Iterator[Sample | Rejection]:
            batch = range(start, min(start + _BATCH, len(probes)))
            items = list(parallel_map(unwrapped, batch, self.use))
            yield from (item for item in items if isinstance(item, Rejection))
            if found := [item for item in items if not isinstance(item, Rejection)]:
                strips = Strip.stack(strip for _, strip in found)
                greys = (translator.carry(strips) if translator else strips).grey.astype(np.uint8)
                for (child, _), grey in zip(found, greys, strict=True):
                    yield replace(child, picture=Picture(grey))

        return make
