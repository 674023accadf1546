"""A segmenter's masks against a dataset's: the part that `evaluate` and `compare` share."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import NOT_DISJOINT, People
from eyeset.errors import EyesetError, GateError, some
from eyeset.evaluation.caveats import caveats
from eyeset.evaluation.overlap import Scores, confusion, scores
from eyeset.eye.regions import in_order
from eyeset.steps.parallel import parallel_map

if TYPE_CHECKING:
    from eyeset.networks.segmenter import Segmenter


def scorable(rows: Dataset, model: str, fitted_on: People, regions: Collection[str]) -> Dataset:
    """The rows that label a region which the model knows. It must have seen none of the people."""
    if seen := People.of(rows.table).shared_with(fitted_on):
        raise GateError(
            f"{model}, or a generator behind its data, was fitted on {some(seen)}, "
            f"so it cannot be scored on them in {rows.path}."
        )
    rows = rows.take(np.flatnonzero([bool({*regions} & {*row}) for row in rows.column("regions")]))
    if not rows:
        raise EyesetError(
            f"{model} knows the {', '.join(in_order(regions))}, "
            f"and {rows.path} labels none of them."
        )
    return rows


def scored(segmenter: "Segmenter", rows: Dataset) -> Iterable[tuple[np.ndarray, Scores]]:
    """Each row's pixel counts and measures, at the image's own size."""

    def work(position: int) -> tuple[np.ndarray, Scores]:
        sample = rows[position]
        assert sample.mask is not None
        regions = in_order({*sample.regions} & {*segmenter.design.regions})
        counts = confusion(sample.mask, segmenter.segment(sample.image).mask, regions)
        return counts, scores(counts, regions)

    return parallel_map(work, range(len(rows)), "evaluate", portable=True)


def is_disjoint(rows: Dataset, fitted_on: People) -> bool:
    return None not in rows.column("subject") and not fitted_on.frames


def notes_on(rows: Dataset, fitted_on: People) -> list[str]:
    notes = caveats(rows)
    if not is_disjoint(rows, fitted_on):
        notes.append(f"The split is {NOT_DISJOINT}.")
    if "model" in rows.column("label_source"):
        notes.append("Some reference masks are a model's, not ground truth.")
    return notes
