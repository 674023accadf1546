"""The `label` step."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import Field

from eyeset.curation.priority import FEATURES, appearance, most_worth_labelling
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.schema import FINDINGS, TRAINING
from eyeset.errors import counted, some
from eyeset.eye.sample import Sample
from eyeset.networks.design import SHIPPED, ModelOrShipped
from eyeset.networks.labeller import CONFIDENCE, relabelled
from eyeset.steps.kinds import Derive
from eyeset.steps.once import Once
from eyeset.steps.step import Input, Outcome
from eyeset.steps.storing import write_made

if TYPE_CHECKING:
    from eyeset.networks.segmenter import Segmenter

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
        dataset = Dataset(self.dataset, streamed=True).holding(self.use, "eyes")
        bare, by = dataset.select("mask_sha256")[0].is_null(), dataset.select("label_source")[0]
        wanted = np.array(pc.or_(bare, pc.equal(by, "model").fill_null(False))) | self.overwrite
        looks = bytearray()  # of the wanted rows, in order
        make, rows = self._maker(dataset, wanted), range(len(dataset))
        index, _ = write_made(folder, make, rows, self.use, lambda look: looks.extend(look.data))

        confidence = np.array(index[CONFIDENCE].to_pylist() if len(index) else [], float)
        for_training = np.array(pc.is_in(index["split"], pa.array(TRAINING)), bool)
        candidate = wanted & for_training & (confidence > 0)
        seen = np.frombuffer(looks, np.float32).reshape(-1, FEATURES)[candidate[wanted]]
        best = most_worth_labelling(confidence[candidate], seen, self.suggest)
        chosen = np.flatnonzero(candidate)[best]
        ranks = {row: rank for rank, row in enumerate(chosen.tolist(), 1)}
        index = index.with_columns(**{PRIORITY: pa.array(map(ranks.get, rows), "int32")})
        eyeless = index["id"].filter(pa.array(wanted & (confidence == 0))).to_pylist()
        _write_findings(folder, eyeless)

        outcome = self.finish(folder, index, [], declared=dataset.declared)
        first = index["id"].take(chosen).to_pylist()
        facts = {
            "model": Manifest.read(self.model or SHIPPED).digest,
            "labelled": int(wanted.sum()) - len(eyeless),
            "no_eye": len(eyeless),
        }
        text = f"{outcome.text}\n{_in_words(wanted, eyeless, first)}"
        return replace(outcome, text=text, details=outcome.details | facts)

    def _maker(self, dataset: Dataset, wanted: np.ndarray) -> Callable[[int], Iterator[object]]:
        segmenter = Once(self._segmenter)

        def make(position: int) -> Iterator[Sample | np.ndarray]:
            sample, model = dataset[position], segmenter() if labelling else None
            if model and wanted[position]:
                yield appearance(sample.image)
                yield relabelled(sample, model)
            else:
                yield sample.noting(**{CONFIDENCE: None})

        labelling = wanted.any()  # the first row loads the model, which then all workers share
        return make

    def _segmenter(self) -> "Segmenter":
        from eyeset.networks.segmenter import Segmenter

        return Segmenter.load(self.model or SHIPPED)


def _write_findings(folder: Path, ids: list[str]) -> None:
    finding = {"check": "no_eye", "severity": "warning", "detail": "no eye found"}
    rows = [{"id": name, **finding} for name in ids]
    pq.write_table(pa.Table.from_pylist(rows, FINDINGS), folder / "findings.parquet")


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
