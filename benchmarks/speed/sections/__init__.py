"""Every table, by the section that it belongs to."""

from benchmarks.speed import peers

SECTIONS = {"peers": peers.TABLES}
TABLES = [table for tables in SECTIONS.values() for table in tables]
