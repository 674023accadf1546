"""The `label` step."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from eyeset.curation.priority import appearance, most_worth_labelling
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.schema import TRAINING
from eyeset.datasets.writer import write_pictures
from eyeset.errors import counted, some
from eyeset.eye.sample import Sample
from eyeset.networks.design import SHIPPED, ModelOrShipped
from eyeset.networks.labeller import CONFIDENCE, relabelled
from eyeset.steps.kinds import Derive
from eyeset.steps.parallel import parallel_map
from eyeset.steps.step import Input, Outcome

PRIORITY = "label_priority"


class Label(Derive):
    """Make masks, circles and a confidence for images that have no mask.

    A mask that a person or the renderer made is never replaced, unless you ask. An image with
    no eye gets no mask, and a `no_eye` finding. `label_priority` ranks the training frames that
    are most worth labelling by hand.
    """

    use = "label"

    model: Annotated[ModelOrShipped | None, Input("model")] = Field(
        None, description="From `eyeset train`, in place of the shipped model."
    )
    overwrite: bool = Field(False, description="Label every row, whoever made its mask.")
    suggest: int = Field(10, ge=0, le=10_000, description="Frames to rank for labelling by hand.")

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset).holding(self.use, "eyes")
        sources = zip(dataset.column("mask_sha256"), dataset.column("label_source"), strict=True)
        wanted = np.array(
            [self.overwrite or not mask or by == "model" for mask, by in sources], bool
        )
        looks: dict[int, np.ndarray] = {}
        index, _ = write_pictures(folder, self._labelled(dataset, wanted, looks))

        confidence = np.array(index[CONFIDENCE].to_pylist() if len(index) else [], float)
        for_training = np.array([split in TRAINING for split in dataset.column("split")], bool)
        candidates = np.flatnonzero(wanted & for_training & (confidence > 0))
        chosen = candidates[
            most_worth_labelling(
                confidence[candidates],
                np.array([looks[row] for row in candidates.tolist()]),
                self.suggest,
            )
        ]
        ranks = {row: rank for rank, row in enumerate(chosen.tolist(), 1)}
        index = index.select([name for name in index.column_names if name != PRIORITY])
        index = index.append_column(PRIORITY, pa.array(map(ranks.get, range(len(index))), "int32"))
        eyeless = index["id"].filter(pa.array(wanted & (confidence == 0))).to_pylist()
        _write_findings(folder, eyeless)

        outcome = self.finish(folder, index, [], declared=dataset.manifest.details["columns"])
        first = index["id"].take(chosen).to_pylist()
        facts = {
            "model": Manifest.read(self.model or SHIPPED).digest,
            "labelled": int(wanted.sum()) - len(eyeless),
            "no_eye": len(eyeless),
        }
        text = f"{outcome.text}\n{_in_words(wanted, eyeless, first)}"
        return replace(outcome, text=text, details=outcome.details | facts)

    def _labelled(
        self, dataset: Dataset, wanted: np.ndarray, looks: dict[int, np.ndarray]
    ) -> Iterator[Sample]:
        from eyeset.networks.segmenter import Segmenter

        segmenter = Segmenter.load(self.model or SHIPPED)

        def work(position: int) -> Sample:
            sample = dataset[position]
            if not wanted[position]:
                return sample.noting(**{CONFIDENCE: None})
            looks[position] = appearance(sample.image)
            return relabelled(sample, segmenter).packed()

        yield from parallel_map(work, range(len(dataset)), self.use)


def _write_findings(folder: Path, ids: list[str]) -> None:
    """In the form of an audit's findings."""
    same = {"check": "no_eye", "severity": "warning", "other_id": None, "detail": "no eye found"}
    schema = pa.schema((name, pa.string()) for name in ("id", *same))
    findings = pa.Table.from_pylist([{"id": name, **same} for name in ids], schema)
    pq.write_table(findings, folder / "findings.parquet")


def _in_words(wanted: np.ndarray, eyeless: list[str], first: list[str]) -> str:
    made, kept = int(wanted.sum()) - len(eyeless), int((~wanted).sum())
    lines = [f"Labelled {counted(made, 'image')}. These masks are a model's, not ground truth."]
    if kept:
        lines.append(f"Kept the masks of {counted(kept, 'row')}; --overwrite replaces them.")
    if eyeless:
        lines.append(f"No eye in {counted(len(eyeless), 'image')}: {some(eyeless)}.")
    if first:
        lines.append(f"Most worth labelling by hand (`{PRIORITY}`): {some(first)}.")
    return "\n".join(lines)
