"""What the generator is told about an eye."""

import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA


def _table() -> np.ndarray:
    possible = np.arange(16)[:, None]
    first_inside = np.array([SCLERA, IRIS, PUPIL])
    may_be_inside = possible >> first_inside > 0
    may_be_outside = possible % (1 << first_inside) > 0
    return may_be_inside.astype(np.float32) - may_be_outside


_TABLE = _table()


def condition(possible: np.ndarray) -> np.ndarray:
    """Three planes, for the opening, the iris's disc and the pupil: 1 in, -1 out, 0 unknown."""
    return _TABLE[possible]
