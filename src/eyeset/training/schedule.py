"""The learning rate: a warm-up, a level stretch, and a fall to zero."""

import math
from dataclasses import dataclass, field

_CHECKS = 20  # points on the curve of a run of fixed length
_PLATEAU_CHECK = 25  # steps
_GAIN = 0.01  # of loss, about half a point of IoU: less does not count as better


@dataclass(frozen=True)
class Schedule:
    """With `patient`, the fall begins as soon as the curve has reached its plateau."""

    most: int  # steps
    patient: bool
    curve: list[dict[str, float]] = field(default_factory=list)

    @property
    def plateau(self) -> int | None:
        """The first step with no gain in the last third of the run, nor in four checks."""
        best, since = math.inf, 0
        for point in self.curve if self.patient else ():
            step, loss = int(point["step"]), point.get("val_loss", point["loss"])
            if loss < best - _GAIN:
                best, since = loss, step
            if step - since >= max(step / 3, 4 * _PLATEAU_CHECK):
                return step if step <= 3 * self.most // 4 else None
        return None

    @property
    def end(self) -> int:
        return 4 * plateau // 3 if (plateau := self.plateau) else self.most

    def rate(self, step: int) -> float:
        """The share of the peak learning rate at a step, counted from 1."""
        warm, end = min(self.most // 10 + 1, 40), self.end
        return min(step / warm, 1, (end - step + 1) / (end * (0.25 if self.patient else 0.75)))

    def checks_at(self, step: int) -> bool:
        interval = _PLATEAU_CHECK if self.patient else -(-self.most // _CHECKS)
        return step == self.end or step % interval == 0
