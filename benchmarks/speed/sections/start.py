"""A small job, with its kernels still to compile and with them cached."""

import shutil
from functools import partial

from benchmarks.speed import wording
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.case import Case, Facts, Row, Table
from benchmarks.speed.jobs import JOBS, Job, run_job

_SMALL_JOBS = "render ingest repair dilate export label audit match hallucinate"


def _cold(job: Job, bench: Bench) -> Facts:
    empty = bench.folder()
    facts = run_job(bench, job, job.few, CORES, NUMBA_CACHE_DIR=str(empty))
    shutil.copytree(empty, bench.kernels, dirs_exist_ok=True)
    return facts


TABLE = Table(
    "start",
    ["step", "first run after installing", "later runs"],
    [
        Row(
            [f"`{job.label}`"],
            [Case(f"start/{job.label}", partial(_cold, job)), job.case(job.few)],
            lambda *runs: (wording.seconds(run["wall"]) for run in runs),
        )
        for job in map(JOBS.get, _SMALL_JOBS.split())
    ],
)
