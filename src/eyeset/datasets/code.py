"""Telling this eyeset's code from any other's."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
