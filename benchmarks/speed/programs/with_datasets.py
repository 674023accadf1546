"""Hugging Face's `datasets`, reading from its own Arrow files."""

from pathlib import Path

import datasets
from benchmarks.speed.programs.loading import shuffled_epoch


def convert(source, target):
    images, masks = (
        datasets.Dataset.from_parquet(sorted(map(str, Path(source, part).glob("*.parquet"))))
        for part in ("images", "masks")
    )
    both = datasets.concatenate_datasets([images, masks.remove_columns("id")], axis=1)
    both.save_to_disk(target)
    return list


def epoch(path):
    rows = datasets.load_from_disk(path)
    return shuffled_epoch(rows, lambda row: (row["id"], row["image"], row["mask"]))
