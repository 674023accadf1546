"""How far apart two sets of features lie: the Fréchet and the kernel distance."""

import numpy as np

_BLOCK = 250  # rows of a kernel matrix held at a time


def frechet_distance(one: np.ndarray, other: np.ndarray) -> float:
    """Between normal distributions with the rows' means and covariances.

    With each covariance as RᵀR, the trace of the root of their product is the sum of the singular
    values of R₁R₂ᵀ. That stays exact with fewer rows than features, where a matrix root does not.
    """
    a, b = (_root_of_covariance(rows) for rows in (one, other))
    apart = np.square(one.mean(0, np.float64) - other.mean(0, np.float64)).sum()
    cross = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    return max(float(apart + np.square(a).sum() + np.square(b).sum() - 2 * cross), 0.0)


def kernel_distance(one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """The unbiased squared MMD under a cubic kernel, and a standard error that errs high."""
    a, b = one.astype(np.float64), other.astype(np.float64)
    # How much nearer each row lies to the rest of its own set than to the other set.
    leanings = [_among(own) - _sums(own, rest) / len(rest) for own, rest in ((a, b), (b, a))]
    variance = sum(4 * leaning.var(ddof=1) / len(leaning) for leaning in leanings)
    return float(sum(leaning.mean() for leaning in leanings)), float(np.sqrt(variance))


def _root_of_covariance(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(0, np.float64)
    rows /= np.sqrt(len(rows) - 1)
    return np.asarray(np.linalg.qr(rows, mode="r"))


def _sums(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
    return np.concatenate([((b @ others.T / b.shape[1] + 1) ** 3).sum(1) for b in blocks])


def _among(rows: np.ndarray) -> np.ndarray:
    with_itself = (np.square(rows).mean(1) + 1) ** 3
    return (_sums(rows, rows) - with_itself) / (len(rows) - 1)
