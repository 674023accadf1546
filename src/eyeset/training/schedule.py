"""The learning rate: a warm-up, a level stretch, and a fall to zero."""

import math
from dataclasses import dataclass, field

_CHECKS = 20  # points on the curve of a run of fixed length
_PLATEAU_CHECK = 25  # steps
_GAIN = 0.98  # a loss must fall below this share of the best so far to count as better


@dataclass
class Schedule:
    """With `patient`, the fall begins as soon as the loss has reached its plateau."""

    end: int
    patient: bool
    plateau: int | None = None  # the step at which it was reached
    _best: tuple[float, int] = (math.inf, 0)
    _fall: int = field(init=False)
    _warm: int = field(init=False)
    _interval: int = field(init=False)

    def __post_init__(self) -> None:
        self._fall = self.end * (3 if self.patient else 1) // 4
        self._warm = min(self.end // 10 + 1, 40)
        self._interval = _PLATEAU_CHECK if self.patient else -(-self.end // _CHECKS)

    def rate(self, step: int) -> float:
        """The share of the peak learning rate at a step, counted from 1."""
        return min(step / self._warm, 1, (self.end - step + 1) / (self.end - self._fall))

    def checks_at(self, step: int) -> bool:
        return step == self.end or step % self._interval == 0

    def observe(self, step: int, loss: float) -> None:
        """A plateau is no gain in the last third of the run, and in at least four checks."""
        if loss < _GAIN * self._best[0]:
            self._best = loss, step
        waited = step - self._best[1]
        if self.patient and step < self._fall and waited >= max(step / 3, 4 * self._interval):
            self.plateau = self._fall = step
            self.end = step + step // 3
