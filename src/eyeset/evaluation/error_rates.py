"""Error rates from histograms of scores, so that memory does not grow with the pairs."""

from dataclasses import dataclass, field

import numpy as np

BINS = 10_000


def _empty() -> np.ndarray:
    return np.zeros(BINS + 1, np.int64)


@dataclass
class Tally:
    """Counts of distances from 0 to 1. A pair that could not be compared counts as 1: no match."""

    genuine: np.ndarray = field(default_factory=_empty)
    impostor: np.ndarray = field(default_factory=_empty)
    incomparable: int = 0

    @classmethod
    def of(cls, genuine: np.ndarray, impostor: np.ndarray) -> "Tally":
        def histogram(distances: np.ndarray) -> np.ndarray:
            steps = np.rint(np.nan_to_num(distances, nan=1.0) * BINS).astype(np.int64)
            return np.bincount(steps, minlength=BINS + 1)

        incomparable = int(np.isnan(genuine).sum() + np.isnan(impostor).sum())
        return cls(histogram(genuine), histogram(impostor), incomparable)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.genuine + other.genuine,
            self.impostor + other.impostor,
            self.incomparable + other.incomparable,
        )

    def __bool__(self) -> bool:
        """Whether there are pairs of both kinds, as an error rate needs."""
        return bool(self.genuine.any() and self.impostor.any())

    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """False match and false non-match rates, as the threshold rises from below zero."""
        accepted = (
            np.r_[0, counts.cumsum()] / counts.sum() for counts in (self.impostor, self.genuine)
        )
        return next(accepted), 1 - next(accepted)

    def eer(self) -> float:
        """Where the two rates cross, between the thresholds on either side."""
        fmr, fnmr = self.rates()
        after = int(np.argmax(fmr >= fnmr))
        short, over = (fnmr - fmr)[after - 1], (fmr - fnmr)[after]
        return float(fmr[after - 1] + (fmr[after] - fmr[after - 1]) * short / (short + over))

    def fnmr_at(self, limit: float) -> float:
        fmr, fnmr = self.rates()
        return float(fnmr[fmr <= limit].min())

    def facts(self) -> dict[str, float]:
        return {
            "eer": round(self.eer(), 6),
            "genuine": int(self.genuine.sum()),
            "impostor": int(self.impostor.sum()),
        }
