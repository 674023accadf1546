"""What a manifest says of an index, counted a block at a time."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from eyeset.datasets.index import Index
from eyeset.datasets.people import UNNAMED, columns
from eyeset.datasets.schema import regions_in
from eyeset.errors import EyesetError, some
from eyeset.eye.regions import in_order

_TALLIED = ("split", "origin", "sensor", "label_source")


class Census(NamedTuple):
    counts: dict[str, Any]
    filled: set[str]  # the columns that hold a value


def census(index: Index, rejected: int) -> Census:
    """Refuses an index in which two rows share an id."""
    tallies = {name: Counter[str]() for name in _TALLIED}
    filled, regions = Counter[str](), set[str]()
    # Eight bytes stand for each id and each person.
    ids, people = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for block in index.blocks():
        filled.update({name: len(block) - block[name].null_count for name in block.column_names})
        regions.update(regions_in(block))
        for name, tally in tallies.items():
            tally.update(tallied(block[name]))
        ids.append(np.fromiter(map(hash, block["id"].to_pylist()), np.int64))
        named = {*columns(block, "population", "subject")}
        keys = (hash((p or UNNAMED, subject)) for p, subject in named if subject is not None)
        people.append(np.fromiter(keys, np.int64))
    _refuse_repeats(index, np.concatenate(ids))
    counts = {
        "rows": len(index),
        "masks": filled["mask_sha256"],
        "rejected": rejected,
        "subjects": len(np.unique(np.concatenate(people))),
        "subject_disjoint": not filled["group"],
        "regions": list(in_order(regions)),
        **{f"{name}s": dict(sorted(tally.items())) for name, tally in tallies.items()},
    }
    return Census(counts, set(+filled))


def tallied(column: pa.ChunkedArray) -> dict[str, int]:
    return {row["values"]: row["counts"] for row in column.drop_null().value_counts().to_pylist()}


def _refuse_repeats(index: Index, hashes: np.ndarray) -> None:
    hashes.sort()
    if suspects := set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()):
        uses = Counter(name for name in index["id"].to_pylist() if hash(name) in suspects)
        if repeated := [name for name, count in uses.items() if count > 1]:
            raise EyesetError(f"Two rows would share an id: {some(repeated)}.")
