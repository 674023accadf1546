"""How steps grow with rows and cores, and what a row costs."""

from benchmarks.speed import wording
from benchmarks.speed.bench import CORES
from benchmarks.speed.case import Facts, Row, Table
from benchmarks.speed.jobs import JOBS, Job

_MOST_CPU, _MOST_MEMORY, _LEAST_SPEED_UP = 11, 1.5, 1.7
_MEASURABLE = 1  # seconds between two runs
_ALL_PAIRS = "match"
_BUILDING = "render masks repair dilate label synthesize hallucinate audit ingest export"


def _growth(job: Job) -> Row:
    def cells(few: Facts, many: Facts, *by_cores: Facts) -> list[str]:
        def grown(name: str, most: float) -> str:
            ratio = many[name] / few[name]
            return wording.judged(ratio, most=most) if is_bound else wording.times(ratio)

        two, one, short_on_two, short_on_one = (run["wall"] for run in by_cores)
        further = two - short_on_two
        return [
            f"{few['rows']:,}",
            grown("cpu", _MOST_CPU),
            grown("peak", _MOST_MEMORY),
            wording.judged(one / two, _LEAST_SPEED_UP),
            wording.times((one - short_on_one) / further) if further > _MEASURABLE else "",
        ]

    is_bound = job.command != _ALL_PAIRS
    cases = [job.case(job.n), job.case(job.n * 10)]
    cases += [job.case(eyes, cores) for eyes in (job.usual, job.few) for cores in (CORES, 1)]
    return Row([f"`{job.label}`"], cases, cells)


def _cost(few: Facts, many: Facts) -> list[str]:
    """The difference between two runs, which leaves start-up out."""
    if not (rows := many["rows_made"] - few["rows_made"]):
        return []
    cpu, stored = ((many[name] - few[name]) / rows for name in ("cpu", "bytes"))
    return [
        wording.seconds(cpu),
        wording.size(stored),
        wording.figure(cpu * 1e8 / 3600),
        wording.size(stored * 1e8),
    ]


GROWTH = Table(
    "growth",
    [
        "step",
        "N",
        f"CPU at 10 N (at most {_MOST_CPU}x)",
        f"memory at 10 N (at most {_MOST_MEMORY}x)",
        f"two cores over one (at least {_LEAST_SPEED_UP}x)",
        "the same, less start-up",
    ],
    [_growth(job) for job in JOBS.values()],
)
COSTS = Table(
    "costs",
    ["step", "CPU a row", "stored a row", "core-hours for 100 million", "stored"],
    [
        Row([f"`{job.label}`"], [job.case(job.few), job.case(job.usual)], _cost)
        for job in map(JOBS.get, _BUILDING.split())
    ],
)
