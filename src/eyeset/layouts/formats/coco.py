"""`images/` and one `annotations.json`, with each region as exact run lengths."""

import json
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import cv2
import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.eye.regions import LABELS, drawn_regions
from eyeset.eye.sample import Sample
from eyeset.layouts.format import Format, each_row, save
from eyeset.layouts.shapes import rle

Record = dict[str, Any]


class Coco(Format):
    name = "coco"

    def write(self, dataset: Dataset, folder: Path) -> list[str]:
        def write_row(sample: Sample, stem: str) -> tuple[Record, list[Record]]:
            image = {
                "file_name": save(
                    folder, f"images/{stem}{sample.picture.suffix}", sample.picture.data
                ),
                "width": sample.size[0],
                "height": sample.size[1],
                "split": sample.split,
                "regions": sample.regions,
            }
            return image, [] if sample.mask is None else _annotations(sample.mask)

        files: list[str] = []
        licences = enumerate(dataset.manifest.licence, 1)
        head = {
            "info": {"description": "Exported by eyeset"},
            "licenses": [{"id": n, "name": name} for n, name in licences],
            "categories": [
                {"id": n, "name": name, "supercategory": "eye"} for name, n in LABELS.items()
            ],
        }
        # Both lists are written as their rows come, and the second is then joined on.
        with (
            (folder / "annotations.json").open("w") as text,
            TemporaryFile("w+", dir=folder) as later,
        ):
            text.write(json.dumps(head).removesuffix("}") + ', "images": [')
            numbers = count(1)
            for row, (image, shapes) in enumerate(each_row(dataset, write_row), 1):
                files.append(image["file_name"])
                text.write(_item(row, image))
                later.writelines(_item(next(numbers), {"image_id": row, **s}) for s in shapes)
            text.write('], "annotations": [')
            later.seek(0)
            shutil.copyfileobj(later, text)
            text.write("]}")
        return files


def _item(number: int, record: Record) -> str:
    return ", " * (number > 1) + json.dumps({"id": number, **record})


def _annotations(mask: np.ndarray) -> list[Record]:
    regions = {LABELS[name]: mask == LABELS[name] for name in drawn_regions(mask)}
    return [
        {
            "category_id": label,
            "segmentation": rle.encode(region),
            "area": cv2.countNonZero(region.view(np.uint8)),
            "bbox": cv2.boundingRect(region.view(np.uint8)),
            "iscrowd": 0,
        }
        for label, region in regions.items()
    ]
