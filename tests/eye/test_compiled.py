import os
import subprocess
import sys

import pytest

PART = """
from eyeset.eye.compiled import inlined

@inlined
def part():
    return {}
"""
WHOLE = """
import numpy as np
from eyeset.eye.compiled import kernel
from lab.part import part

@kernel
def whole():
    return np.empty(part())
"""
RUN = "from lab.whole import whole; print(len(whole()), len(whole.stats.cache_hits))"


@pytest.fixture
def lab(tmp_path):
    """A package that cannot hold a cache of its own, as when it is installed read-only."""
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/__pycache__").touch()
    (tmp_path / "lab/part.py").write_text(PART.format(1))
    (tmp_path / "lab/whole.py").write_text(WHOLE)
    return tmp_path


def answer_and_hits(lab, cache):
    env = os.environ | {"XDG_CACHE_HOME": str(cache), "HOME": str(cache), "NUMBA_CACHE_DIR": ""}
    said = subprocess.check_output([sys.executable, "-c", RUN], cwd=lab, env=env)
    return tuple(map(int, said.split()))


def test_a_kernel_is_compiled_once_and_again_after_an_edit_to_what_it_imports(lab):
    assert [answer_and_hits(lab, lab / "cache") for _ in range(2)] == [(1, 0), (1, 1)]
    (lab / "lab/part.py").write_text(PART.format(2))
    assert answer_and_hits(lab, lab / "cache") == (2, 0)


def test_a_kernel_runs_where_nothing_can_be_written(lab):
    assert answer_and_hits(lab, lab / "lab/__pycache__/cache") == (1, 0)
