"""Which eyes to dilate, and how far, for a set to have as many rows at every pupil size."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle

import numpy as np


def filling(
    present: Sequence[float],
    eyes: Sequence[str],
    edges: np.ndarray,
    most: int,
    rng: np.random.Generator,
) -> dict[str, list[float]]:
    """Ratios for each of `eyes`, at `most` each, that raise every bin towards the fullest."""
    counts, ratios = np.histogram(present, edges)[0], defaultdict(list)
    level = max(counts.max(), -(-len(eyes) // len(counts)))
    turns = cycle(rng.permutation(len(eyes)).tolist())
    for _ in range(min((level - counts).sum(), most * len(eyes))):
        emptiest = counts.argmin()
        counts[emptiest] += 1
        ratios[eyes[next(turns)]].append(rng.uniform(*edges[emptiest : emptiest + 2]))
    return dict(ratios)
