"""The strips of the eyes that two sensors both saw."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from eyeset.datasets import people
from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError, suggest
from eyeset.eye.strip import Strip
from eyeset.networks.locating import located
from eyeset.steps.numbering import numbered
from eyeset.steps.parallel import parallel_map
from eyeset.steps.seeding import stable_hash

_MOST_OF_AN_EYE = 3  # from each sensor
_PLACING = ("population", "subject", "origin", "sensor")


class Side(NamedTuple):
    """One sensor's strips, an eye's together and in the dataset's order."""

    strips: Strip
    eye: np.ndarray  # numbered from 0, a person's together
    position: np.ndarray  # in the dataset

    @property
    def rank(self) -> np.ndarray:
        """0 for each eye's first."""
        return np.arange(len(self.eye)) - np.searchsorted(self.eye, self.eye)

    def take(self, which: np.ndarray) -> "Side":
        return Side(self.strips.take(which), self.eye[which], self.position[which])


class Captures(NamedTuple):
    gallery: Side
    probes: Side
    person: np.ndarray  # of each eye, numbered from 0

    def opposite(self, probes: Side) -> Side:
        """A gallery strip of each probe's eye: the first for the first, and so on in turn."""
        first, end = (
            np.searchsorted(self.gallery.eye, probes.eye, side) for side in ("left", "right")
        )
        return self.gallery.take(first + probes.rank % (end - first))

    def first(self, eyes: int) -> "Captures":
        sides = (side.take(side.eye < eyes) for side in (self.gallery, self.probes))
        return Captures(next(sides), next(sides), self.person[:eyes])


def eyes_of(dataset: Dataset) -> list[str]:
    """A key for each row's eye."""
    known = dataset.select(
        *{"population", "subject", "group", "eye", "eye_code"} & {*dataset.schema.names}
    )
    return [
        f"{person}/{eye}"
        for person, eye in zip(people.persons(known), people.eye_names(known), strict=True)
    ]


def two_sensors(dataset: Dataset, gallery: str | None, probe: str | None) -> tuple[str, str]:
    sensors = list(dataset.manifest.counts["sensors"])
    if len(sensors) < 2:
        has = f"only {sensors[0]}" if sensors else "no `sensor` column"
        raise EyesetError(f"fit sensor needs a second sensor, and {dataset.path} has {has}.")
    for name in filter(None, (gallery, probe)):
        if name not in sensors:
            raise EyesetError(f"{dataset.path} has no sensor `{name}`. {suggest(name, sensors)}")
    if len(sensors) > 2 and not (gallery and probe):
        raise EyesetError(
            f"{dataset.path} has sensors {', '.join(sensors)}. Name a `gallery` and a `probe`."
        )
    others = (sensor for sensor in sensors if sensor not in (gallery, probe))
    gallery, probe = gallery or next(others), probe or next(others)
    if gallery == probe:
        raise EyesetError(f"`gallery` and `probe` are both {gallery}; they must differ.")
    return gallery, probe


class Eye(NamedTuple):
    person: str
    positions: tuple[list[int], ...]  # of its gallery rows, and of its probes


def shared_eyes(dataset: Dataset, sensors: tuple[str, str], seed: int) -> list[Eye]:
    """The eyes that both sensors saw, by person in a seeded order."""
    found = defaultdict[tuple[str, str], tuple[list[int], ...]](lambda: ([], []))
    rows = people.columns(dataset.select(*_PLACING), *_PLACING)
    for position, (eye, row) in enumerate(zip(eyes_of(dataset), rows, strict=True)):
        population, subject, origin, sensor = row
        if subject and origin != "augmented" and sensor in sensors:
            found[f"{population}/{subject}", eye][sensors.index(sensor)].append(position)
    if not any(dataset.column("subject")):
        raise EyesetError(
            f"fit sensor needs subject ids, and no row of {dataset.path} that it may use has one."
        )
    eyes = [Eye(person, sides) for (person, _), sides in found.items() if all(sides)]
    if not eyes:
        raise EyesetError(
            f"fit sensor needs an eye that both {' and '.join(sensors)} saw, "
            f"and the rows of {dataset.path} that it may use have none."
        )
    return sorted(eyes, key=lambda eye: stable_hash("sensor", seed, eye.person))


def unwrapped(dataset: Dataset, eyes: list[Eye], rows: int, columns: int) -> tuple[Captures, int]:
    """The eyes that each sensor gives a strip of, and how many images gave none."""
    wanted = [at for eye in eyes for side in eye.positions for at in side[:_MOST_OF_AN_EYE]]
    made = parallel_map(lambda at: located(dataset[at], rows, columns).strip, wanted, "unwrapping")
    strips = {at: strip for at, strip in zip(wanted, made, strict=True) if strip}
    kept = [eye for eye in eyes if all(any(at in strips for at in side) for side in eye.positions)]
    if not kept:
        raise EyesetError(f"fit sensor needs irises that it can find, and {dataset.path} has none.")

    def side(which: int) -> Side:
        found = [
            (n, at) for n, eye in enumerate(kept) for at in eye.positions[which] if at in strips
        ]
        return Side(Strip.stack(strips[at] for _, at in found), *np.array(found).T)

    person = numbered(eye.person for eye in kept)
    return Captures(side(0), side(1), person), len(wanted) - len(strips)
