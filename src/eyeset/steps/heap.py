"""Memory for work that makes and drops whole frames, row after row."""

import ctypes
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for them


@cache
def keep_freed_frames() -> None:
    """glibc would hand each back to the system, and the next frame be paged in afresh.

    Dask sets its workers to do so at once, which makes rendering three times slower.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_MMAP_THRESHOLD, 30 << 20)
        mallopt(_TRIM_THRESHOLD, 60 << 20)
