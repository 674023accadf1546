"""What a network is shown: batches to learn from, and views to check it on."""

from collections.abc import Sequence

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.networks.design import Design
from eyeset.steps.frames import Frame, Frames
from eyeset.steps.seeding import rng_for
from eyeset.training.augmentation import augmented, steady

_CHECK_FRAMES = 64


class Lessons:
    """Rows drawn at random, so that a few real masks are not drowned by thousands of made ones."""

    def __init__(self, parts: Sequence[Dataset], design: Design, real_share: float) -> None:
        pools = [
            (real, part.take(rows))
            for part in parts
            for real in (True, False)
            if len(rows := np.flatnonzero(_has_real_mask(part) == real))
        ]
        is_real = np.array([real for real, _ in pools])
        self._design, self._pools = design, [_frames(rows, design) for _, rows in pools]
        self._shares = np.array([len(rows) for _, rows in pools]) / sum(map(len, parts))
        if 0 < (natural := self._shares[is_real].sum()) < real_share and not is_real.all():
            others = (1 - real_share) / (1 - natural)
            self._shares *= np.where(is_real, real_share / natural, others)

    def batch(self, size: int, rng: np.random.Generator) -> list[Frame]:
        pools = (self._pools[pool] for pool in rng.choice(len(self._pools), size, p=self._shares))
        return [augmented(pool[int(rng.integers(len(pool)))], self._design, rng) for pool in pools]


def checks(val: Dataset, design: Design) -> list[Frame]:
    some = val.take(rng_for("checks").permutation(len(val))[:_CHECK_FRAMES])
    return [steady(frame, design) for frame in _frames(some, design)]


def _has_real_mask(rows: Dataset) -> np.ndarray:
    kinds = zip(rows.column("origin"), rows.column("label_source"), strict=True)
    return np.array([origin == "real" and by != "model" for origin, by in kinds])


def _frames(rows: Dataset, design: Design) -> Frames:
    # Larger than a view, so that a close view of a small eye still has detail.
    return Frames(rows, 5 * design.size // 2, 1 if design.channels == 1 else None)
