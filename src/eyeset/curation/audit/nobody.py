"""Whether generated eyes are really nobody's.

The source's iris codes stay with the generator, so `synthesize` does the search and leaves
distances in the index. They travel with each row, through merges and selections.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from eyeset.curation.audit.findings import Check, Evidence, Finding
from eyeset.datasets.dataset import Dataset
from eyeset.errors import counted

_NAME = "fitted_identity"
_RULE = "Generated irises match the people that their generator was fitted on only by chance."
_COLUMNS = ("fitted_distance", "fitted_threshold", "fitted_chance", "fitted_real")


class _Search(NamedTuple):
    """What one run of `synthesize` knew."""

    threshold: float  # a distance below it is a match
    chance: float  # the share of irises that match, among people whom the generator never saw
    real: bool


def nobody(dataset: Dataset) -> Iterator[Check]:
    """A check for each generator behind the rows, and one for rows that were not searched."""
    if dataset.content != "eyes":
        return
    present = [name for name in _COLUMNS if name in dataset.table.column_names]
    searches, unsearched = defaultdict[_Search, dict[str, float]](dict), 0
    for row in dataset.table.select(["id", "origin", *present]).to_pylist():
        if row["origin"] != "generated":
            continue
        distance, *facts = values = [row.get(name) for name in _COLUMNS]
        if all(isinstance(value, int | float) for value in values):
            searches[_Search(*facts)][row["id"]] = distance
        else:
            unsearched += 1
    yield from (_judged(search, distances) for search, distances in searches.items())
    if unsearched:
        why = dataset.manifest.details.get("irises_not_searched")
        why = why or "they could not be encoded, or `synthesize` left no distances for them"
        reason = f"the irises of {counted(unsearched, 'generated row')} were not searched: {why}"
        yield Check(_NAME, "error", _RULE, not_run=reason)


def _judged(search: _Search, distances: dict[str, float]) -> Check:
    matches = {name: apart for name, apart in distances.items() if apart < search.threshold}
    rate, people = len(matches) / len(distances), "real" if search.real else "rendered"
    check = Check(
        _NAME,
        "error" if search.real else "warning",
        f"{_RULE} {len(matches):,} of {len(distances):,} ({rate:.2%}) match one of those {people} "
        f"people, beside {search.chance:.2%} of the irises of people that it never saw.",
        rows=len(distances),
    )
    if rate > search.chance:
        detail = (
            "its iris is {:.3f} from a {} person's that its generator saw; under {:.3f} matches"
        )
        check.findings = [
            Finding(name, Evidence(detail.format(apart, people, search.threshold)))
            for name, apart in matches.items()
        ]
    return check
