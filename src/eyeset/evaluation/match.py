"""The `match` step."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import write_json
from eyeset.datasets.people import People, columns
from eyeset.datasets.results import write_csv
from eyeset.errors import EyesetError, counted
from eyeset.evaluation.caveats import caveats
from eyeset.evaluation.error_rates import Tally
from eyeset.evaluation.pairing import Coded, coded, tally
from eyeset.steps.step import DatasetPath, Input, Outcome, Step

_CURVE_FMRS = np.geomspace(1e-4, 1, 41)
_POPULATIONS = {"unseen": "unseen subjects", "closed_set": "dictionary subjects (closed set)"}


class Match(Step):
    """Measure iris recognition: log-Gabor codes and masked Hamming distance.

    Alone, a dataset is scored on all its pairs. With hallucinated probes, they and their
    untouched parents are each scored against the gallery sensor's rows. The two eyes of a
    person are different irises, and a derived row is never scored against its parent.
    """

    use = "match"
    makes = "report"

    dataset: DatasetPath
    probes: Annotated[Path | None, Input("dataset")] = Field(
        None, description="A dataset to score against DS, such as one from `eyeset hallucinate`."
    )

    def build(self, folder: Path) -> Outcome:
        dataset = _matchable(self.dataset)
        probes = _matchable(self.probes) if self.probes else dataset
        alone = probes.manifest.digest == dataset.manifest.digest
        People.of(dataset.table).shared_with(People.of(probes.table))  # stops if ids are ambiguous
        gallery = coded(dataset)
        probe_codes = gallery if alone else coded(probes)
        failed = (
            len(dataset) - len(gallery.ids) + (not alone) * (len(probes) - len(probe_codes.ids))
        )

        if not alone and set(probes.column("origin")) == {"hallucinated"}:
            populations = self._cross_sensor(dataset, gallery, probes, probe_codes)
            curves = dict(
                zip(("fnmr", "untouched_fnmr"), next(iter(populations.values())), strict=True)
            )
            breakdown = {
                name: {**after.facts(), "untouched_eer": before.facts()["eer"]}
                for name, (after, before) in populations.items()
            }
            result: dict[str, Any] = {**next(iter(breakdown.values())), **breakdown}
            lines = [_compared(_POPULATIONS[name], facts) for name, facts in breakdown.items()]
        else:
            curves = {"fnmr": self._enough(tally(probe_codes, None if alone else gallery))}
            result = curves["fnmr"].facts()
            lines = [f"EER {result['eer']:.2%}, {_pairs(result)}."]

        notes = caveats(probes)
        if failed:
            notes.append(f"{counted(failed, 'row')} had no subject, or too little iris to encode.")
        if incomparable := curves["fnmr"].incomparable:
            notes.append(
                f"{counted(incomparable, 'pair')} overlap too little, and count as no match."
            )
        if not any(dataset.column("eye")) and "eye_code" not in dataset.table.schema.names:
            notes.append("No row says which eye it shows, so each subject counts as one iris.")
        write_json(folder / "metrics.json", {**result, "note": " ".join(notes)})
        points = (
            {"fmr": f"{fmr:.3g}", **{name: f"{t.fnmr_at(fmr):.4f}" for name, t in curves.items()}}
            for fmr in _CURVE_FMRS[_CURVE_FMRS * result["impostor"] >= 1]
        )
        write_csv(folder / "det.csv", ["fmr", *curves], points)
        text = "\n".join([*lines, " ".join(notes)]).strip()
        return Outcome(text, {**result, "not_encoded": failed, "notes": notes})

    def _cross_sensor(
        self, dataset: Dataset, originals: Coded, probes: Dataset, strips: Coded
    ) -> dict[str, tuple[Tally, Tally]]:
        """For each population, the tallies with hallucination and without. Unseen people first."""
        if probes.manifest.recipe["use"] == "hallucinate" and dataset.manifest.digest not in (
            parent.digest for parent in probes.manifest.parents
        ):
            raise EyesetError(
                f"{probes.path} was not hallucinated from {dataset.path} as it now is."
            )
        sensors, looks = (
            dict(columns(dataset.table, "id", "sensor")),
            {*probes.column("looks_like")},
        )
        gallery = originals.take(sensors[name] in looks for name in originals.ids)
        # Both sides score the same captures, so that their rates can be compared.
        parent = dict(columns(probes.table, "id", "parent"))
        encoded = set(originals.ids)
        enrolled = dict(columns(probes.table, "id", "in_dictionary"))
        populations = {}
        for population, wanted in zip(_POPULATIONS, (False, True), strict=True):
            after = strips.take(
                bool(enrolled[n]) == wanted and parent[n] in encoded for n in strips.ids
            )
            parents = {parent[name] for name in after.ids}
            before = originals.take(name in parents for name in originals.ids)
            if scored := tally(after, gallery):
                populations[population] = scored, tally(before, gallery)
        if not populations:
            self._enough(Tally())
        return populations

    def _enough(self, scored: Tally) -> Tally:
        if not scored:
            lacking = "two different eyes" if scored.genuine.any() else "two captures of one eye"
            raise EyesetError(f"match needs {lacking} to compare, and {self.dataset} gives none.")
        return scored


def _matchable(path: Path) -> Dataset:
    dataset = Dataset(path).holding("match", "eyes", "strips")
    if not any(dataset.column("subject")):
        raise EyesetError(
            f"match needs subject ids, and {path} has none. Ingest it with --pattern or --metadata."
        )
    if dataset.content == "eyes" and not any(dataset.column("dilation")):
        raise EyesetError(
            f"match needs pupils and irises, from masks or a table of circles, and {path} has none."
        )
    return dataset


def _pairs(facts: dict[str, Any]) -> str:
    return f"over {facts['genuine']:,} genuine and {facts['impostor']:,} impostor pairs"


def _compared(population: str, facts: dict[str, Any]) -> str:
    after, before = facts["eer"], facts["untouched_eer"]
    verdict = "better" if after < before else "worse" if after > before else "no change"
    return (
        f"EER for {population}: {before:.2%} untouched, {after:.2%} hallucinated ({verdict}), "
        f"{_pairs(facts)}."
    )
