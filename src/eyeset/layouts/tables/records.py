"""A table's rows as values of index columns."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from eyeset.datasets.schema import CIRCLE_COLUMNS
from eyeset.errors import some
from eyeset.files.cells import Row
from eyeset.files.limits import UnusableError
from eyeset.layouts.plan import Facts
from eyeset.layouts.tables.columns import parser_for, stored_name, unguarded


class Records:
    """Reads every column but the `key`. An `exported` table is one that eyeset wrote."""

    def __init__(
        self,
        names: list[str],
        key: int,
        rows: Collection[Row],
        types: Mapping[str, str],
        exported: bool,
    ) -> None:
        self._exported, self._parsers = exported, {}
        for position, name in enumerate(names):
            texts = [cells[position] for _, cells in rows]
            if position != key and (name or any(texts)):
                column = stored_name(name or f"column_{position + 1}", exported)
                # Most cells repeat, and are then parsed and held once.
                parse = lru_cache(parser_for(column, texts, types.get(name)))
                self._parsers[column] = position, parse
        self.columns = {*self._parsers}

    def facts(self, line: int, cells: list[str]) -> Facts:
        facts = {}
        for column, (position, parse) in self._parsers.items():
            cell = unguarded(cells[position]) if self._exported else cells[position]
            try:
                if cell and (value := parse(cell)) is not None:
                    facts[column] = value
            except ValueError as expected:
                shown = " ".join(cell.split())
                raise UnusableError(
                    f"has `{shown}` for {column} on line {line}; it should be {expected}"
                ) from None
        for circle in (CIRCLE_COLUMNS[:3], CIRCLE_COLUMNS[3:]):
            if 0 < len(lacking := [name for name in circle if name not in facts]) < len(circle):
                raise UnusableError(f"has a circle with no {some(lacking)} on line {line}")
        return facts
