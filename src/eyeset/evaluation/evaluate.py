"""The `evaluate` step."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest, write_json
from eyeset.datasets.results import write_csv
from eyeset.evaluation.breakdown import groups_by
from eyeset.evaluation.overlap import CLASSES, FRAME_MEASURES, Scores, scores
from eyeset.evaluation.scoring import is_disjoint, notes_on, scorable, scored
from eyeset.evaluation.tabulation import (
    BIN_COLUMNS,
    by_dilation,
    by_group,
    in_words,
    over_frames,
    tabulated,
)
from eyeset.networks.design import ModelOrShipped
from eyeset.steps.step import DatasetPath, Input, Outcome, Step


class Evaluate(Step):
    """Score a trained segmenter on people it has never seen.

    Masks are compared at the images' own size, and each figure is a mean over frames.
    A subject found anywhere in the model's lineage is refused.
    """

    use = "evaluate"
    makes = "report"

    dataset: DatasetPath
    model: Annotated[ModelOrShipped, Input("model")] = Field(
        description="From `eyeset train`, or `shipped`."
    )
    split: Literal["test", "val", "all"] = Field("test", description="The rows to score.")
    by: tuple[str, ...] = Field((), description="A column to break the results down by.")
    bins: int = Field(5, ge=1, le=100, description="Equal-width bins of a numeric column.")

    def build(self, folder: Path) -> Outcome:
        model = Manifest.read(self.model, "model")
        splits = () if self.split == "all" else (self.split,)
        rows = Dataset(self.dataset).holding(self.use, "eyes").labelled(self.use, *splits)
        rows = scorable(rows, str(self.model), model.fitted_on, model.details["regions"])
        groups = {column: groups_by(rows, column, self.bins) for column in self.by}

        from eyeset.networks.segmenter import Segmenter

        counts = np.zeros((4, 4), np.int64)

        def pooling() -> Iterator[Scores]:
            for frame_counts, frame_scores in scored(Segmenter.load(self.model), rows):
                counts[:] += frame_counts
                yield frame_scores

        frames = tabulated(pooling())
        notes = notes_on(rows, model.fitted_on)
        notes.append(
            f"The model had {model.details['steps']:,} steps on {model.counts['rows']:,} rows."
        )
        pooled = scores(counts, model.details["regions"])
        result: dict[str, Any] = {
            "frames": len(rows),
            **over_frames(frames, np.mean),
            "deviation": over_frames(frames, np.std),
            "pooled": {name: round(pooled[name], 4) for name in FRAME_MEASURES},
            "by_dilation": by_dilation(frames, rows.column("dilation"), self.bins),
            "by": {column: by_group(frames, members) for column, members in groups.items()},
            "subject_disjoint": is_disjoint(rows, model.fitted_on),
            "notes": notes,
        }
        headline = {name: result[name] for name in ("frames", "iou", *FRAME_MEASURES)}
        write_json(folder / "metrics.json", {**headline, "note": " ".join(notes)})
        write_json(folder / "scores.json", result)
        write_csv(folder / "by-dilation.csv", BIN_COLUMNS, result["by_dilation"])
        columns = {f"iou_{n}": pa.array(frames[f"iou.{n}"], from_pandas=True) for n in CLASSES}
        pq.write_table(pa.table({"id": rows.table["id"], **columns}), folder / "frames.parquet")
        return Outcome(in_words(result), result)
