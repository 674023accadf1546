"""Every step, on few and many rows and on small and large frames."""

import re

from benchmarks.speed import wording
from benchmarks.speed.case import Row, Table
from benchmarks.speed.inputs import LARGE
from benchmarks.speed.jobs import JOBS, Job


def _row(job: Job) -> Row:
    sizes = [job.n, job.n * 10, job.usual, *([job.at(LARGE, job.large)] if job.large else [])]
    options = "".join(re.findall(r" --\S+ [^{ ]+", job.line))  # those that do not vary
    return Row(
        [f"`{job.command}{options}`{job.label.removeprefix(job.command)}", job.n.frame],
        [job.case(eyes) for eyes in sizes],
        lambda *runs: (f"{run['rows']:,}: {wording.usage(run)}" for run in runs),
    )


TABLE = Table(
    "steps",
    ["step", "frame", "N rows", "10 N rows", "640x480", LARGE.frame],
    [_row(job) for job in JOBS.values()],
)
