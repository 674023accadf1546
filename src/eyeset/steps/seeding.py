"""Random numbers that depend on what is being made, never on the order of work."""

import hashlib

import numpy as np


def stable_hash(*keys: object) -> int:
    """64 bits that are the same in every process and on every machine."""
    return int.from_bytes(hashlib.sha256("\0".join(map(str, keys)).encode()).digest()[:8])


def rng_for(*keys: object) -> np.random.Generator:
    return np.random.default_rng(stable_hash(*keys))
