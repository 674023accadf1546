"""eyeset beside its peers."""

from benchmarks.speed.case import Table
from benchmarks.speed.peers import irises, loading, pictures, tools
from benchmarks.speed.peers.contest import processes, speeds

CONTESTS = [contest for module in (irises, pictures, loading, tools) for contest in module.CONTESTS]

TABLES = [
    Table(
        "peers",
        ["work", "peer", "input", "eyeset", "peer", "target", "measured", "by CPU time"],
        [row for contest in CONTESTS for row in contest.rows(speeds)],
    ),
    Table(
        "peer-processes",
        ["work", "peer", "input", "eyeset: wall, CPU, memory", "peer", "agreement"],
        [row for contest in CONTESTS for row in contest.rows(processes)],
    ),
]
