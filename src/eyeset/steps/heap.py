"""Memory for work that makes and drops whole frames, row after row."""

from functools import cache

import numpy as np


@cache
def keep_freed_frames() -> None:
    """Once glibc has seen a block as large as this freed, it keeps smaller ones for reuse.

    Otherwise it hands each back to the system, and the next frame is paged in afresh.
    """
    np.empty(30 << 20, np.uint8)
