"""MOBIUS's folders, names and colours, for tools that were written for that set."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import persons, records
from eyeset.eye.picture import encode
from eyeset.eye.regions import COLOURS, bounding_box
from eyeset.eye.sample import Sample
from eyeset.layouts.format import Format, each_row, save
from eyeset.layouts.sources.mobius import LIGHTS

_PHONES, _GAZES = ("1", "2", "3"), ("l", "r", "s", "u")


class Mobius(Format):
    name = "mobius"

    def write(self, dataset: Dataset, folder: Path) -> list[str]:
        names = dict(zip(dataset.column("id"), _names(dataset), strict=True))

        def write_row(sample: Sample, _: str) -> str:
            name = names[sample.id]
            if sample.mask is not None:
                save(folder, f"Masks/{name}.png", encode(_coloured(sample.mask)))
            return save(folder, f"Images/{name}{sample.picture.suffix}", sample.picture.data)

        return list(each_row(dataset, write_row))


def _coloured(mask: np.ndarray) -> np.ndarray:
    colours, box = np.zeros((*mask.shape, 3), np.uint8), bounding_box(mask)
    colours[box] = COLOURS.take(mask[box], axis=0)
    return colours


def _names(dataset: Dataset) -> Iterator[str]:
    """What a name has no room for is numbered or defaulted; metadata.csv holds the truth."""
    people = persons(dataset.table)
    ids = dict(zip(people, dataset.column("subject"), strict=True))
    numeric = all(subject and subject.isascii() and subject.isdigit() for subject in ids.values())
    if not numeric or len({*ids.values()}) < len(ids):
        ids = {person: str(number) for number, person in enumerate(ids, 1)}
    sensors = sorted({sensor or "" for sensor in dataset.column("sensor")})
    lights = {word: letter for letter, word in LIGHTS.items()}
    shots = Counter[str]()
    for person, row in zip(people, records(dataset.table), strict=True):
        sensor = row["sensor"] or ""
        phone = sensor if {*sensors} <= {*_PHONES} else _PHONES[sensors.index(sensor) % 3]
        gaze = row["gaze"] if row.get("gaze") in _GAZES else "s"
        light = lights.get(str(row.get("light")), "i")
        name = f"{ids[person]}/{ids[person]}_{phone}{light}_{row['eye'] or 'L'}{gaze}"
        if row.get("unusable") is True and not shots[f"{name}_bad"]:
            shots[f"{name}_bad"] += 1
            yield f"{name}_bad"
        else:
            shots[name] += 1
            yield f"{name}_{shots[name]}"
