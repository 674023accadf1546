"""Error rates from histograms of distances, so that memory does not grow with the pairs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

UNIT_LEVELS = np.linspace(0, 1, 5001)
FMR_LIMITS = {"1%": 1e-2, "0.1%": 1e-3, "0.01%": 1e-4}
GROUPS = 32  # more subjects than this are resampled in groups

_FALSE_MATCHES = 3  # a false match rate is reported once it stands for so many pairs
_RESAMPLES = 400


class Tally(NamedTuple):
    """Counts of pairs at each level of distance, and then of those that could not be compared."""

    genuine: np.ndarray
    impostor: np.ndarray
    levels: np.ndarray = UNIT_LEVELS

    @classmethod
    def of(cls, genuine: np.ndarray, impostor: np.ndarray) -> "Tally":
        """From distances between 0 and 1. NaN is a pair that could not be compared: no match."""
        size = len(UNIT_LEVELS) + 1
        return cls(
            np.bincount(level_of(genuine, UNIT_LEVELS), minlength=size),
            np.bincount(level_of(impostor, UNIT_LEVELS), minlength=size),
        )

    @property
    def has_both(self) -> bool:
        """Whether there are pairs of both kinds, as an error rate needs."""
        return bool(self.genuine.any() and self.impostor.any())

    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """False match and false non-match rates, as the threshold rises from below all levels."""
        fmr, accepted = (np.r_[0, n.cumsum()] / n.sum() for n in (self.impostor, self.genuine))
        return fmr, 1 - accepted

    def eer(self) -> float:
        """Where the two rates cross, between the thresholds on either side."""
        fmr, fnmr = self.rates()
        after = int(np.argmax(fmr >= fnmr))
        short, over = (fnmr - fmr)[after - 1], (fmr - fnmr)[after]
        return float(fmr[after - 1] + (fmr[after] - fmr[after - 1]) * short / (short + over))

    def threshold(self) -> float:
        """The distance at which the two rates are nearest: the middle one, if many are."""
        fmr, fnmr = self.rates()
        gap = np.abs(fmr - fnmr)[1:-1]
        return float(np.median(self.levels[gap == gap.min()]))

    def errors_at(self, threshold: float) -> tuple[float, float]:
        """The false match and false non-match rates, accepting distances up to `threshold`."""
        fmr, fnmr = self.rates()
        at = np.searchsorted(self.levels, threshold + 1e-9)
        return float(fmr[at]), float(fnmr[at])

    def fnmr_at(self, limit: float) -> float:
        fmr, fnmr = self.rates()
        return float(fnmr[:-1][fmr[:-1] <= limit].min())

    def moments(self, counts: np.ndarray) -> tuple[float, float]:
        """The mean and variance of the distances in `genuine` or `impostor`."""
        shares = counts[:-1] / max(counts[:-1].sum(), 1)
        mean = float(shares @ self.levels)
        return mean, float(shares @ (self.levels - mean) ** 2)

    def d_prime(self) -> float:
        """0 where no pair of one kind could be compared."""
        if not (self.genuine[:-1].any() and self.impostor[:-1].any()):
            return 0.0
        (near, own), (far, other) = map(self.moments, (self.genuine, self.impostor))
        return (far - near) / float(np.sqrt((own + other) / 2 + 1e-12))

    def limits(self) -> dict[str, float]:
        """The false match rates that there are enough impostor pairs for."""
        pairs = self.impostor.sum()
        return {name: fmr for name, fmr in FMR_LIMITS.items() if fmr * pairs >= _FALSE_MATCHES}

    def facts(self) -> dict[str, Any]:
        return {
            "eer": round(self.eer(), 6),
            "d_prime": round(self.d_prime(), 4),
            "genuine": int(self.genuine.sum()),
            "impostor": int(self.impostor.sum()),
        }


class SubjectTally:
    """A tally that knows whose pairs it holds. Pairs that share a person are not independent."""

    def __init__(self, subjects: int, levels: np.ndarray = UNIT_LEVELS) -> None:
        self.groups, self.levels = min(subjects, GROUPS), levels
        self._genuine = np.zeros((self.groups, len(levels) + 1), np.int64)
        self._impostor = np.zeros((self.groups**2, len(levels) + 1), np.uint32)

    def add(
        self, probe: np.ndarray, gallery: np.ndarray, genuine: np.ndarray, level: np.ndarray
    ) -> None:
        """Pairs, by their two subjects' numbers and their `level_of`."""
        own, other, width = probe % self.groups, gallery % self.groups, len(self.levels) + 1
        np.add.at(self._genuine.ravel(), (own * width + level)[genuine], 1)
        cells = (own * self.groups + other) * width + level
        np.add.at(self._impostor.ravel(), cells[~genuine], np.uint32(1))

    def whole(self) -> Tally:
        return Tally(self._genuine.sum(0), self._impostor.sum(0, dtype=np.int64), self.levels)

    def draws(self) -> np.ndarray:
        """How often each group is drawn in each resample. Equal sets of subjects draw alike."""
        shares = np.full(self.groups, 1 / self.groups)
        return np.random.default_rng(0).multinomial(self.groups, shares, _RESAMPLES)

    def resampled(self) -> Iterator[Tally]:
        """A bootstrap over subjects: one tally for each of `draws`."""
        draws, whole = self.draws().astype(float), self.whole()
        used = np.r_[(whole.genuine + whole.impostor)[:-1] > 0, True]
        pairs = draws[:, :, None] * draws[:, None]
        np.einsum("dgg->dg", pairs)[:] = draws  # nobody is paired with a copy of themselves
        impostors = pairs.reshape(len(draws), -1) @ self._impostor[:, used]
        for genuine, impostor in zip(draws @ self._genuine[:, used], impostors, strict=True):
            yield Tally(genuine, impostor, self.levels[used[:-1]])


def level_of(distances: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The place of each distance's nearest level. NaN goes one past the last."""
    return np.searchsorted(np.r_[(levels[:-1] + levels[1:]) / 2, np.inf], distances)
