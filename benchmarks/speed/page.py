"""Putting tables in their marked places in docs/speed.md."""

import re
from collections.abc import Iterable, Mapping

from benchmarks.speed.case import Facts, Table
from benchmarks.speed.environments import ROOT

PAGE = ROOT / "docs/speed.md"
PLACE = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(text: str, tables: Iterable[Table], results: Mapping[str, Facts]) -> str:
    """A table that lacks a result stays as it was, so a partial run erases nothing."""
    whole = {
        table.name: table.markdown(results)
        for table in tables
        if all(case.name in results for case in table.cases)
    }
    return PLACE.sub(
        lambda m: f"{m[1]}\n{whole[m[2]]}\n{m[3]}" if m[2] in whole else m[0],
        text,
    )
