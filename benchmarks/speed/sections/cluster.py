"""Steps on a Dask cluster of two local worker processes, which must give the same bytes."""

from functools import partial

from benchmarks.speed import wording
from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.case import Case, Facts, Row, Table, agree
from benchmarks.speed.jobs import JOBS, Job, run_job


def _on_cluster(job: Job, bench: Bench) -> Facts:
    alone = job.case(job.usual).measure(bench)
    with bench.start("python", "-m", "benchmarks.speed.programs.cluster") as cluster:
        facts = run_job(bench, job, job.usual, CORES, "--scheduler", cluster.next_line().strip())
    agree(facts["digest"] == alone["digest"], 1, "of the outputs have the same bytes")
    return facts


def _cells(alone: Facts, client: Facts) -> list[str]:
    return [f"{alone['rows']:,}", wording.usage(alone), wording.usage(client)]


TABLE = Table(
    "cluster",
    ["step", "rows", "alone", "through Dask, with the client's own CPU and memory"],
    [
        Row(
            [f"`{job.label}`"],
            [job.case(job.usual), Case(f"cluster/{job.label}", partial(_on_cluster, job))],
            _cells,
        )
        for job in (JOBS["render"], JOBS["dilate"])
    ],
)
