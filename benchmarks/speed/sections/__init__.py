"""Every table, by the section that it belongs to, in the order in which they are run."""

from benchmarks.speed import peers
from benchmarks.speed.sections import (
    calls,
    catalog,
    cluster,
    codecs,
    machine,
    scale,
    service,
    start,
    steps,
)

SECTIONS = {
    "start": [start.TABLE],  # first, as it compiles the kernels for the rest
    "peers": peers.TABLES,
    "commands": [steps.TABLE, catalog.TABLE, calls.TABLE],
    "codecs": [codecs.TABLE],
    "scale": [scale.GROWTH, scale.COSTS, cluster.TABLE],
    "service": [service.TABLE],
    "machine": [machine.TABLE],
}
TABLES = [table for tables in SECTIONS.values() for table in tables]
