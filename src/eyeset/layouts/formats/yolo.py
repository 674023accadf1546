"""YOLO segmentation: `images/<split>/`, `labels/<split>/` and `data.yaml`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.schema import SPLITS
from eyeset.eye.regions import LABELS, REGIONS, bounding_box
from eyeset.eye.sample import Sample
from eyeset.layouts.format import Format, each_row, save
from eyeset.layouts.shapes.polygons import traced


class Yolo(Format):
    name = "yolo"

    def write(self, dataset: Dataset, folder: Path) -> list[str]:
        def write_row(sample: Sample, stem: str) -> str:
            part = "unlabelled"  # a trainer would learn that such an image shows nothing
            if sample.mask is not None:
                part = sample.split or "train"
                save(folder, f"labels/{part}/{stem}.txt", "".join(_lines(sample.mask)).encode())
            return save(folder, f"images/{part}/{stem}{sample.picture.suffix}", sample.picture.data)

        files = list(each_row(dataset, write_row))
        lines = [f"{s}: images/{s}" for s in SPLITS if (folder / "images" / s).exists()]
        lines += ["names:", *(f"  {number}: {name}" for number, name in enumerate(REGIONS)), ""]
        save(folder, "data.yaml", "\n".join(lines).encode())
        return files


def _lines(mask: np.ndarray) -> Iterator[str]:
    rows, columns = box = bounding_box(mask, 1)
    corner = columns.start + 0.5, rows.start + 0.5
    for number, label in enumerate(LABELS.values()):
        for polygon in traced(mask[box] == label):
            fractions = ((polygon + corner) / mask.shape[::-1]).ravel().tolist()
            yield f"{number}{' %.6f' * len(fractions)}\n" % tuple(fractions)
