"""The rows that a generator learns from, when some may have no mask."""

from collections.abc import Sequence

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.schema import TRAINING
from eyeset.errors import EyesetError, counted


def training_rows(dataset: Dataset, purpose: str) -> Dataset:
    rows = dataset.holding(purpose, "eyes").in_splits(*TRAINING)
    if not rows:
        raise EyesetError(
            f"{purpose} needs rows in the train split, and {dataset.path} has none there. "
            "`eyeset split` deals them again."
        )
    return rows


def labelling_note(rows: Dataset, used: Sequence[int]) -> str:
    """What the shipped model did for `rows`, of which `used` now have a mask. Some must."""
    if not used:
        raise EyesetError(
            f"{rows.path} has no masks, and the shipped model found no eye in its training rows. "
            "Ingest it with --masks DIR."
        )
    made = rows.take(used).select("mask_sha256")[0].null_count
    text = f" The shipped model made the masks of {counted(made, 'row')}." if made else ""
    if missed := len(rows) - len(used):
        text += f" Left out {counted(missed, 'row')} with no mask, in which no eye was found."
    return text
