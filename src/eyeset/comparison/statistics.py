"""Intervals that allow for both the luck of a training run and the choice of test people."""

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the two-sided p of its being zero. None where unknowable."""

    mean: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def estimate(values: np.ndarray, people: np.ndarray) -> Estimate | None:
    """From scores or paired differences, seeds x frames, NaN where a frame has none.

    The variance over seeds and the variance over people add, and Satterthwaite's rule gives
    the degrees of freedom. Frames of one person are not independent, so they count as one.
    """
    from scipy.stats import t

    scored = ~np.isnan(values).any(axis=0)
    if not scored.any():
        return None
    values, person = values[:, scored], np.unique(people[scored], return_inverse=True)[1]
    mean, (seeds, frames), count = float(values.mean()), values.shape, person.max() + 1
    if count < 2:
        return Estimate(mean)
    totals = np.bincount(person, values.mean(axis=0) - mean)
    parts = [(count / (count - 1) * np.square(totals).sum() / frames**2, count - 1)]
    if seeds > 1:
        parts.append((values.mean(axis=1).var(ddof=1) / seeds, seeds - 1))
    variance = sum(part for part, _ in parts)
    if variance < 1e-20:
        return Estimate(mean, mean, mean, float(mean == 0))
    spread = t(variance**2 / sum(part**2 / freedom for part, freedom in parts), scale=variance**0.5)
    reach = float(spread.isf(0.025))
    return Estimate(mean, mean - reach, mean + reach, float(2 * spread.sf(abs(mean))))
