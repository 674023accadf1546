"""Which region fell short of a missing edge. A mask cannot show that, but its image can.

A drawn edge often misses the image's by more than a gap is wide, so one eye says little. But a
set is drawn with one tool and one habit, and its eyes together show which.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eyeset.curation.anatomy.seams import Seam
from eyeset.curation.anatomy.terms import Side
from eyeset.eye.regions import IRIS, PUPIL

# Where the true edge lies, in widths of the gap outward from its middle.
_SIDES: dict[Side, float] = {"halfway": 0, "outer": -0.5, "inner": 0.5}
_LEANS = np.array(list(_SIDES.values()))
# The share of a set's gaps on each side, and how likely such a set is.
_KINDS_OF_SET = {
    (0.98, 0.01, 0.01): 0.75,
    (0.01, 0.98, 0.01): 0.1,
    (0.01, 0.01, 0.98): 0.07,
    (0.34, 0.33, 0.33): 0.08,
}
# How far outward of its line a set's edges lie, and how much sets differ in that. It is all that
# speaks for a side where every gap has one width. People draw a pupil a little too large.
_EXACT = {IRIS: (-0.003, 0.003), PUPIL: (-0.002, 0.008)}
_BY_HAND = {IRIS: (0.004, 0.002), PUPIL: (-0.008, 0.008)}
_SCATTER, _SCATTER_BY_HAND = 0.003, 0.008
_FREEDOM = 3  # of Student's t: lashes and shadows make some edges wild
_ROUNDS = 20


class Habit(NamedTuple):
    """How a set draws one kind of seam."""

    bias: float = 0  # of the image's edge, outward from the true line
    scatter: float = _SCATTER
    shares: tuple[float, float, float] = (0.6, 0.2, 0.2)

    def chances(self, misses: np.ndarray) -> np.ndarray:
        """For each seam and side, the density of both."""
        return self.trust(misses) ** ((_FREEDOM + 1) / 2) * self.shares / self.scatter

    def trust(self, misses: np.ndarray) -> np.ndarray:
        return (_FREEDOM + 1) / (_FREEDOM + ((misses - self.bias) / self.scatter) ** 2)


Habits = Mapping[int, Habit]  # by the label inside the seam


def habits_of(seams: Sequence[Seam]) -> Habits:
    """Seams without a gap count too: they show how far the set's hand is from its images."""
    kinds = sorted({seam.inner for seam in seams})
    return {kind: _likeliest([seam for seam in seams if seam.inner == kind]) for kind in kinds}


def side_of(seams: Sequence[Seam], habits: Habits) -> Side:
    """For one mask, by the seam that has most of its gaps."""
    if not any(seam.gap for seam in seams):
        return "halfway"
    widest = max(seams, key=lambda seam: seam.gap * seam.length)
    chances = habits.get(widest.inner, Habit()).chances(_misses([widest]))[0]
    # Halfway is never more than half wrong, so a side has to be likelier than the rest together.
    return list(_SIDES)[chances.argmax()] if chances.max() > chances.sum() / 2 else "halfway"


def _misses(seams: Sequence[Seam]) -> np.ndarray:
    """How far outward the image's edge is, for each seam and each side that might own its gap."""
    return np.array([seam.edge - seam.gap * _LEANS for seam in seams])


def _likeliest(seams: Sequence[Seam]) -> Habit:
    misses = _misses(seams)
    scatter = np.diff(np.percentile(misses, (16, 84), axis=0), axis=0).min() / 2
    usual, spread = (_BY_HAND if scatter > _SCATTER_BY_HAND else _EXACT)[seams[0].inner]

    def support(habit: Habit) -> float:
        expected = np.log(_KINDS_OF_SET[habit.shares]) - ((habit.bias - usual) / spread) ** 2 / 2
        return np.log(habit.chances(misses).sum(axis=1)).sum() + expected

    habits = [_fitted(misses, shares, usual, spread) for shares in _KINDS_OF_SET]
    # Several habits in one set are of use only if a single image can tell them apart.
    widest = max(seam.gap for seam in seams)
    return max((h for h in habits if max(h.shares) > 0.5 or h.scatter < widest / 6), key=support)


def _fitted(
    misses: np.ndarray, shares: tuple[float, float, float], usual: float, spread: float
) -> Habit:
    """By expectation-maximisation."""
    habit = Habit(float(np.median(misses @ shares)), _SCATTER, shares)
    for _ in range(_ROUNDS):
        owed = habit.chances(misses)
        weights = owed / owed.sum(axis=1, keepdims=True) * habit.trust(misses)
        pull = (habit.scatter / spread) ** 2
        bias = ((weights * misses).sum() + pull * usual) / (weights.sum() + pull)
        variance = ((weights * (misses - bias) ** 2).sum() + _SCATTER**2) / (len(misses) + 1)
        habit = Habit(bias, np.sqrt(variance), shares)
    return habit
