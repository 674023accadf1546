"""Taking every measure in one pass over a dataset."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from eyeset.curation.audit.measure import PREFIX, Measure, Survey
from eyeset.curation.audit.view import View
from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError
from eyeset.steps.parallel import parallel_map


def survey(
    dataset: Dataset,
    measures: Sequence[Measure],
    against: Dataset | None = None,
    locate: bool = False,
) -> Survey:
    """With `locate`, the shipped segmenter says where the eye is in rows that have no mask."""
    found = _read(dataset, measures, locate)
    found.against = None if against is None else _read(against, measures, locate)
    for measure in measures:
        fits = dataset.content in measure.contents
        excuse = f"it needs {measure.needs}" if fits else f"it does not apply to {dataset.content}"
        found.excuses |= dict.fromkeys(measure.columns, excuse)
        if fits and len(dataset):
            measure.compare(found)
    return found


def measured(found: Survey) -> pa.Table:
    """The ids and every measure's columns, null where a row could not be measured."""
    columns = {
        PREFIX + name: pa.array([_rounded(row.get(name)) for row in found.rows], pa.float64())
        for name in found.excuses
    }
    return pa.table({"id": found.dataset.table["id"], **columns})


def _read(dataset: Dataset, measures: Sequence[Measure], locate: bool) -> Survey:
    fitting = [measure for measure in measures if dataset.content in measure.contents]
    ids, found = set(dataset.column("id")), Survey(dataset, [], {}, set())

    def take(position: int) -> dict[str, Any]:
        try:
            sample = dataset[position]
            takers = [m for m in fitting if m.takes_children or sample.parent not in ids]
            view = View.of(sample, locate and bool(takers) and dataset.content == "eyes")
        except EyesetError as error:
            found.unreadable[position] = str(error).replace(f"{dataset.path.absolute()}/", "")
            return {}
        if view.modelled:
            found.modelled.add(position)
        return {name: value for measure in takers for name, value in measure.take(view).items()}

    found.rows = list(parallel_map(take, range(len(dataset)), "audit"))
    return found


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 4)
