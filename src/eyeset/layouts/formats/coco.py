"""`images/` and one `annotations.json`, with each region as exact run lengths."""

import json
from pathlib import Path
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

        images: list[Record] = []
        annotations: list[Record] = []
        for number, (image, shapes) in enumerate(each_row(dataset, write_row), 1):
            images.append({"id": number, **image})
            for shape in shapes:
                annotations.append({"id": len(annotations) + 1, "image_id": number, **shape})
        content = {
            "info": {"description": "Exported by eyeset"},
            "licenses": [
                {"id": n, "name": name} for n, name in enumerate(dataset.manifest.licence, 1)
            ],
            "categories": [
                {"id": n, "name": name, "supercategory": "eye"} for name, n in LABELS.items()
            ],
            "images": images,
            "annotations": annotations,
        }
        save(folder, "annotations.json", json.dumps(content).encode())
        return [image["file_name"] for image in images]


def _annotations(mask: np.ndarray) -> list[Record]:
    regions = {LABELS[name]: mask == LABELS[name] for name in drawn_regions(mask)}
    return [
        {
            "category_id": label,
            "segmentation": rle.encode(region),
            "area": int(region.sum()),
            "bbox": cv2.boundingRect(region.view(np.uint8)),
            "iscrowd": 0,
        }
        for label, region in regions.items()
    ]
