"""Which region fell short of a missing edge. A mask cannot show that, but its image can.

A drawn edge often misses the image's by more than a gap is wide, so one eye says little. But a
set is drawn with one tool and one habit, and its eyes together show which.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eyeset.curation.anatomy.defects import Side
from eyeset.curation.anatomy.seams import Seam

# Where the true edge lies, in widths of the gap outward from its middle.
_SIDES: dict[Side, float] = {"halfway": 0, "outer": -0.5, "inner": 0.5}
_LEANS = np.array(list(_SIDES.values()))
# The share of a set's gaps on each side, and how likely such a set is.
_KINDS_OF_SET = {
    (0.98, 0.01, 0.01): 0.35,
    (0.01, 0.98, 0.01): 0.35,
    (0.01, 0.01, 0.98): 0.2,
    (0.34, 0.33, 0.33): 0.1,
}
_BIAS, _SCATTER = 0.004, 0.003  # how far a hand misses, until a set shows otherwise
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
    return {kind: _likeliest(_misses([s for s in seams if s.inner == kind])) for kind in kinds}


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


def _likeliest(misses: np.ndarray) -> Habit:
    def support(habit: Habit) -> float:
        expected = np.log(_KINDS_OF_SET[habit.shares]) - (habit.bias / _BIAS) ** 2 / 2
        return np.log(habit.chances(misses).sum(axis=1)).sum() + expected

    return max((_fitted(misses, shares) for shares in _KINDS_OF_SET), key=support)


def _fitted(misses: np.ndarray, shares: tuple[float, float, float]) -> Habit:
    """By expectation-maximisation."""
    habit = Habit(float(np.median(misses @ shares)), _SCATTER, shares)
    for _ in range(_ROUNDS):
        owed = habit.chances(misses)
        weights = owed / owed.sum(axis=1, keepdims=True) * habit.trust(misses)
        bias = (weights * misses).sum() / (weights.sum() + (habit.scatter / _BIAS) ** 2)
        variance = ((weights * (misses - bias) ** 2).sum() + _SCATTER**2) / (len(misses) + 1)
        habit = Habit(bias, np.sqrt(variance), shares)
    return habit
