"""`images/` and `masks/`, with the dataset's own bytes."""

from pathlib import Path

from eyeset.datasets.dataset import Dataset
from eyeset.eye.sample import Sample
from eyeset.layouts.format import Format, each_row, save


class Folder(Format):
    name = "folder"

    def write(self, dataset: Dataset, folder: Path) -> list[str]:
        def write_row(sample: Sample, stem: str) -> str:
            if sample.labels:
                save(folder, f"masks/{stem}.png", sample.labels.data)
            return save(folder, f"images/{stem}{sample.picture.suffix}", sample.picture.data)

        return list(each_row(dataset, write_row))
