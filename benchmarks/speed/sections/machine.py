"""What the figures were taken on."""

import platform
import re
from pathlib import Path

import psutil

from benchmarks.speed import wording
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.case import Case, Facts, Row, Table
from benchmarks.speed.environments import versions


def _machine(bench: Bench) -> Facts:
    described = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.+)", described)
    vectors = [name for name in ("avx2", "avx512f", "asimd") if f" {name} " in described]
    return {
        "processor": f"{CORES} cores of {model[1] if model else platform.machine()}"
        f" ({', '.join(vectors)})",
        "memory": wording.size(psutil.virtual_memory().total),
        "Python": f"{platform.python_version()} on {platform.system()}",
        "peers": ", ".join(versions(bench.home / "peers")),
    }


_PARTS = ("processor", "memory", "Python", "peers")

TABLE = Table(
    "machine", _PARTS, [Row([], [Case("machine", _machine)], lambda found: map(found.get, _PARTS))]
)
