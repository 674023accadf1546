"""The whole index as `index.csv`, with no pixels."""

from pathlib import Path

from eyeset.datasets.dataset import Dataset
from eyeset.layouts.format import Format
from eyeset.layouts.tables.writing import write_csv


class Index(Format):
    name = "csv"

    def write(self, dataset: Dataset, folder: Path) -> None:
        write_csv(folder / "index.csv", dataset.table)
