import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from eyeset.generators.render.step import Render
from tests.building import LICENCE


class Victim:
    """Runs commands in victim.py. All that one writes, its cache too, lies below `root`."""

    def __init__(self, process):
        self._process = process

    def run(self, root, arguments, cwd=None, **fault):
        (root / "tmp").mkdir(exist_ok=True)
        request = {
            "root": str(root),
            "cwd": str(cwd or root),
            "arguments": [str(argument) for argument in arguments],
            "environment": {
                "XDG_CACHE_HOME": str(root / "cache"),
                "TMPDIR": str(root / "tmp"),
                "DVC_SITE_CACHE_DIR": str(root / "dvc-state"),
            },
        }
        print(json.dumps(request | fault), file=self._process.stdin, flush=True)
        return SimpleNamespace(**json.loads(self._process.stdout.readline()))


@pytest.fixture(scope="session")
def victim():
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    with subprocess.Popen(
        [sys.executable, "-m", "tests.faults.victim"],
        cwd=Path(__file__).parents[2],
        env=os.environ | threads,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Victim(process)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """Where `step_in` builds what each step reads."""
    folder = tmp_path_factory.mktemp("inputs")
    Render(subjects=5, captures=2, width=192, height=144, licence=LICENCE).run(folder / "eyes")
    return folder
