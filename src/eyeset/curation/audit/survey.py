"""Taking every measure in one pass over a dataset."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from eyeset.curation.audit.measure import PREFIX, Measure, Survey
from eyeset.curation.audit.view import View
from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError
from eyeset.steps.parallel import parallel_map


def survey(dataset: Dataset, measures: Sequence[Measure], against: Dataset | None = None) -> Survey:
    found = _read(dataset, measures)
    found.against = None if against is None else _read(against, measures)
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


def _read(dataset: Dataset, measures: Sequence[Measure]) -> Survey:
    fitting = [measure for measure in measures if dataset.content in measure.contents]
    ids = set(dataset.column("id"))
    unreadable: dict[int, str] = {}

    def take(position: int) -> dict[str, Any]:
        try:
            view = View.of(dataset[position])
        except EyesetError as error:
            unreadable[position] = str(error).replace(f"{dataset.path.absolute()}/", "")
            return {}
        taken = (m.take(view) for m in fitting if m.takes_children or view.sample.parent not in ids)
        return {name: value for values in taken for name, value in values.items()}

    return Survey(dataset, list(parallel_map(take, range(len(dataset)), "audit")), unreadable)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 4)
