"""Taking every measure in one pass over a dataset."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
    columns = {PREFIX + name: _rounded(found.column(name)) for name in found.excuses}
    return pa.table({"id": found.dataset.table["id"], **columns})


class _Taken(NamedTuple):
    values: dict[str, Any]
    modelled: bool = False
    fault: str | None = None


def _read(dataset: Dataset, measures: Sequence[Measure], locate: bool) -> Survey:
    fitting = [measure for measure in measures if dataset.content in measure.contents]
    for_children = [measure for measure in fitting if measure.takes_children]
    is_child = pc.is_in(dataset.table["parent"], dataset.table["id"].combine_chunks()).to_pylist()

    def take(position: int) -> _Taken:
        takers = for_children if is_child[position] else fitting
        try:
            view = View.of(dataset[position], locate and bool(takers) and dataset.content == "eyes")
        except EyesetError as error:
            return _Taken({}, fault=str(error).replace(f"{dataset.path.absolute()}/", ""))
        return _Taken({k: v for m in takers for k, v in m.take(view).items()}, view.modelled)

    found = Survey(dataset)
    for position, taken in enumerate(
        parallel_map(take, range(len(dataset)), "audit", portable=True)
    ):
        found.modelled += taken.modelled
        if taken.fault:
            found.unreadable[position] = taken.fault
        for name, value in taken.values.items():
            if isinstance(value, tuple):
                found.kept(name)[position] = value
            elif value is not None:
                found.column(name)[position] = value
    return found


def _rounded(values: np.ndarray) -> pa.Array:
    return pa.array([round(v, 4) if v == v else None for v in values.tolist()], pa.float64())
