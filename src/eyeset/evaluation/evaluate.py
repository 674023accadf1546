"""The `evaluate` step."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest, write_json
from eyeset.datasets.people import NOT_DISJOINT, People
from eyeset.datasets.results import write_csv
from eyeset.errors import EyesetError, GateError, some
from eyeset.evaluation.caveats import caveats
from eyeset.evaluation.overlap import CLASSES, FRAME_MEASURES, Scores, confusion, scores
from eyeset.evaluation.tabulation import BIN_COLUMNS, by_dilation, in_words, over_frames
from eyeset.eye.regions import in_order
from eyeset.steps.frames import small_image
from eyeset.steps.parallel import parallel_map
from eyeset.steps.step import DatasetPath, Input, Outcome, Step


class Evaluate(Step):
    """Score a trained segmenter on people it has never seen.

    Masks are compared at the images' own size, and each figure is a mean over frames.
    A subject found anywhere in the model's lineage is refused.
    """

    use = "evaluate"
    makes = "report"

    dataset: DatasetPath
    model: Annotated[Path, Input("model")] = Field(description="From `eyeset train`.")
    split: Literal["test", "val", "all"] = Field("test", description="The rows to score.")
    bins: int = Field(5, ge=1, le=100, description="Equal-width bins of dilation.")

    def build(self, folder: Path) -> Outcome:
        model = Manifest.read(self.model, "model")
        rows = self._rows(model)
        counts, frames = np.zeros((4, 4), np.int64), []
        for frame_counts, frame_scores in self._compare(rows, model):
            counts += frame_counts
            frames.append(frame_scores)

        disjoint = None not in rows.column("subject") and not model.fitted_on.frames
        notes = caveats(rows) + [f"The split is {NOT_DISJOINT}."] * (not disjoint)
        notes.append(
            f"The model had {model.recipe['steps']:,} steps on {model.counts['rows']:,} rows."
        )
        if "model" in rows.column("label_source"):
            notes.append("Some reference masks are a model's, not ground truth.")
        pooled = scores(counts, model.details["regions"])
        result: dict[str, Any] = {
            "frames": len(rows),
            **over_frames(frames, np.mean),
            "deviation": over_frames(frames, np.std),
            "pooled": {name: round(pooled[name], 4) for name in FRAME_MEASURES},
            "by_dilation": by_dilation(frames, rows.column("dilation"), self.bins),
            "subject_disjoint": disjoint,
            "notes": notes,
        }
        headline = {name: result[name] for name in ("frames", "iou", *FRAME_MEASURES)}
        write_json(folder / "metrics.json", {**headline, "note": " ".join(notes)})
        write_json(folder / "scores.json", result)
        write_csv(folder / "by-dilation.csv", BIN_COLUMNS, result["by_dilation"])
        ious = {f"iou_{name}": [frame.get(f"iou.{name}") for frame in frames] for name in CLASSES}
        columns = {name: pa.array(values, pa.float64()) for name, values in ious.items()}
        pq.write_table(pa.table({"id": rows.table["id"], **columns}), folder / "frames.parquet")
        return Outcome(in_words(result), result)

    def _rows(self, model: Manifest) -> Dataset:
        splits = () if self.split == "all" else (self.split,)
        rows = Dataset(self.dataset).holding(self.use, "eyes").labelled(self.use, *splits)
        if seen := People.of(rows.table).shared_with(model.fitted_on):
            raise GateError(
                f"{self.model}, or a generator behind its data, was fitted on {some(seen)}, "
                f"so it cannot be scored on them in {self.dataset}."
            )
        known = {*model.details["regions"]}
        rows = rows.take(np.flatnonzero([bool(known & {*row}) for row in rows.column("regions")]))
        if not rows:
            raise EyesetError(
                f"{self.model} knows the {', '.join(in_order(known))}, "
                f"and {self.dataset} labels none of them."
            )
        return rows

    def _compare(self, rows: Dataset, model: Manifest) -> Iterator[tuple[np.ndarray, Scores]]:
        import torch

        from eyeset.networks.tensors import WEIGHTS, batch_of, load_weights
        from eyeset.networks.unet import UNet

        frame, channels, known = (model.details[key] for key in ("frame", "channels", "regions"))
        network = UNet(channels, model.recipe["width"], known).eval()
        load_weights(network, model.verified(self.model, WEIGHTS))

        def work(position: int) -> tuple[np.ndarray, Scores]:
            sample = rows[position]
            assert sample.mask is not None
            with torch.inference_mode():
                logits = network(batch_of([small_image(sample, frame, channels)]))[0]
            full = cv2.resize(logits.permute(1, 2, 0).contiguous().numpy(), sample.size)
            regions = in_order({*sample.regions} & {*known})
            counts = confusion(sample.mask, full.argmax(axis=2).astype(np.uint8), regions)
            return counts, scores(counts, regions)

        yield from parallel_map(work, range(len(rows)), self.use)
