"""Giving each split its share of every kind of row."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from eyeset.steps.splits import Splitting

_BANDS = 4  # into which a column of measurements is cut, to stratify by it

Unit = list[int]  # the rows that must stay together


def strata_of(values: list[Any], units: dict[str, Unit]) -> list[list[str]]:
    """Units by their commonest value; or, for measurements, by the band that their mean is in."""
    known = {
        name: [values[r] for r in rows if values[r] is not None] for name, rows in units.items()
    }
    distinct = set(values) - {None}
    labels: dict[str, Any]
    if len(distinct) > 2 * _BANDS and all(isinstance(value, int | float) for value in distinct):
        means = {name: np.mean(some) for name, some in known.items() if some}
        edges = np.nanquantile(list(means.values()), np.arange(1, _BANDS) / _BANDS)
        labels = {name: int(np.searchsorted(edges, mean)) for name, mean in means.items()}
    else:
        labels = {name: Counter(some).most_common(1)[0][0] for name, some in known.items() if some}
    strata = defaultdict(list)
    for name in units:
        strata[labels.get(name)].append(name)
    return sorted(strata.values(), key=len)  # the last has the most units to fine-tune with


def deal_strata(
    splitting: Splitting, strata: list[list[str]], sizes: dict[str, int], bound: dict[str, str]
) -> dict[str, str]:
    """Each stratum makes up what the splits lack so far, so that small ones skew nothing."""
    dealt, rows, rest = {}, Counter[str](), splitting.remainder
    for stratum in strata:
        free = {name: sizes[name] for name in stratum if name not in bound}
        for name in {*stratum} - {*free}:
            dealt[name] = bound[name]
            rows[bound[name]] += sizes[name]
        total = rows.total() + sum(free.values())
        shares = {"test": splitting.test, "val": splitting.val}
        lacking = {split: max(share * total - rows[split], 0) for split, share in shares.items()}
        # Where too few are free for both, test and val go short alike.
        short = min(sum(free.values()) / max(sum(lacking.values()), 1), 1)
        for split, share in shares.items():
            wanted = short * lacking[split]
            last_chance = stratum is strata[-1] and share and not rows[split]
            if free and split != rest and (last_chance or 2 * wanted >= min(free.values())):
                part = min(wanted / sum(free.values()), 1 if rows[rest] else 0.999)
                hand = Splitting(test=part, val=0, seed=splitting.seed).deal(free)
                for name in (name for name in hand if hand[name] == "test"):
                    dealt[name] = split
                    rows[split] += free.pop(name)
        dealt |= dict.fromkeys(free, rest)
        rows[rest] += sum(free.values())
    return dealt
