"""Joining a table's rows to the photographs, or to the subjects, that they describe."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from eyeset.datasets.schema import CIRCLE_COLUMNS
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError, counted, some
from eyeset.files.cells import TABLE_SUFFIXES, Row, read_sheet
from eyeset.files.file import File, essential, folded
from eyeset.files.limits import UnusableError
from eyeset.files.listing import loose_file
from eyeset.layouts.finder import Finder, base_name
from eyeset.layouts.plan import Entry, Facts, Plan
from eyeset.layouts.tables import columns
from eyeset.layouts.tables.records import Records

Lookup = Callable[[str], list[Entry]]


def add_tables(plan: Plan, stated: Path | None) -> None:
    """Read the table that the user named, or else the source's own."""
    tables = [_stated(plan, stated)] if stated else [*filter(_describes_images, _candidates(plan))]
    if plan.exported and stated:  # the export's own table still says what the rows are
        tables += [f for f in plan.having(".csv") if f.name == "metadata.csv"]
    join = _Join(plan)
    for table in tables:
        with essential(plan.claim(table)):
            join.add(table)
    join.finish()
    for file in _candidates(plan):
        plan.reject(file, "is a table that was not asked for: name it with --metadata", False)


def _candidates(plan: Plan) -> list[File]:
    return plan.having(*TABLE_SUFFIXES)


def _stated(plan: Plan, path: Path) -> File:
    """The table, under its name in the source if it lies there."""
    file, where = loose_file(path), folded(path.resolve().as_posix())
    inside = (f for f in plan.unclaimed.values() if where.endswith(f"/{folded(f.name)}"))
    with essential(file):
        same = [f for f in inside if f.read(first=4096) == file.read(first=4096)]
    return File(max(same, key=lambda f: len(f.name)).name, file.store, file.key) if same else file


def _describes_images(file: File) -> bool:
    """Other tables may hold personal attributes, which are taken in only when asked for."""
    if file.stem.lower() == "metadata":
        return True
    with suppress(UnusableError):
        if sheet := read_sheet(file, columns.header_score):
            return {*CIRCLE_COLUMNS} <= {*columns.column_names(sheet.header)}
    return False


class _Join:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._finder = Finder(plan.entries)
        self._told: dict[Entry, list[tuple[str, Facts]]] = {}
        self._types = plan.exported.details.get("columns", {}) if plan.exported else {}

    def add(self, table: File) -> None:
        if (sheet := read_sheet(table, columns.header_score)) is None:
            raise UnusableError(f"has no header row with a `{columns.FILE}` column")
        rows = list(sheet.rows)
        names = [
            cell if cell in self._types else name
            for cell, name in zip(sheet.header, columns.column_names(sheet.header), strict=True)
        ]
        if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
            raise UnusableError(f"has two columns for {some(repeated)}")
        if "subject" not in names and (near := get_close_matches("subject", names, 1, 0.85)):
            raise UnusableError(
                f"has a column `{near[0]}`. If it says who is shown, name it `subject`"
            )
        if not rows:
            self._plan.notes.append(f"{table.name} has no rows.")
            return
        key, lookup, of_files = self._key(table, names, rows)
        found = {line: lookup(cells[key]) for line, cells in rows}
        rejected = {folded(base_name(rejection.source)) for rejection in self._plan.rejections}
        for line, cells in rows:
            if len(found[line]) > 1 and of_files:
                raise UnusableError(
                    f"names {cells[key]} on line {line}, which could be "
                    f"{some(entry.photo.name for entry in found[line])}. Write its folder too"
                )
            if not found[line] and folded(base := base_name(cells[key])) not in rejected:
                reason = f"is about `{base}`, which is not in the source"
                self._plan.rejections.append(Rejection(f"{table.name}:{line}", reason, False))
        # Rows of units or totals describe no image, and have no say in a column's type.
        used = deque(row for row in rows if found[row[0]])
        exported = bool(self._plan.exported) or {"id", "origin", "geometry_source"} <= {*names}
        records = Records(names, key, used, self._types, exported)
        self._plan.declared |= records.columns
        rows.clear()
        while used:  # each row makes room for its facts
            line, cells = used.popleft()
            facts = records.facts(line, cells)
            for entry in found.pop(line):
                self._tell(entry, f"{table.name} line {line}", facts)

    def finish(self) -> None:
        plan, overruled = self._plan, Counter[str]()
        for entry, told in self._told.items():
            if plan.exported:  # an export's names were made to fit its layout; its table is true
                entry.facts = {}
            facts = {name: value for _, row in reversed(told) for name, value in row.items()}
            overruled.update(n for n, v in facts.items() if entry.facts.get(n, v) != v)
            entry.facts |= facts
            told.clear()
        _unify_types(plan)
        if overruled:
            plan.notes.append(
                f"The table and the file names disagree on {some(overruled)} for "
                f"{counted(max(overruled.values()), 'image')}; the table is followed."
            )
        if self._told and (untold := [e for e in plan.entries if e not in self._told]):
            names = some((entry.photo.name for entry in untold), 3)
            plan.notes.append(f"No table row for {counted(len(untold), 'image')}: {names}.")
        if plan.exported and self._told:
            plan.entries = [*self._told, *untold]

    def _key(self, table: File, names: list[str], rows: list[Row]) -> tuple[int, Lookup, bool]:
        """The column that says what each row is about, and whether that is a file."""
        subjects = defaultdict[str, list[Entry]](list)
        for entry in self._plan.entries:
            subjects[entry.facts.get("subject", "")].append(entry)

        def of_file(name: str) -> list[Entry]:
            return self._finder.find(name, table.folder) if name else []

        def of_subject(name: str) -> list[Entry]:
            # A spreadsheet turns 007 into 7.
            padded = (subjects.get(name.zfill(width)) for width in range(len(name), 9))
            return next(filter(None, padded), []) if name else []

        headers = (*columns.FILE_HEADERS, *columns.VAGUE_HEADERS)
        keys = [(name, of_file) for name in headers if name in names]
        if not {*columns.FILE_HEADERS} & {*names}:
            keys += [(name, of_subject) for name in ("subject", "id") if name in names]
        for name, lookup in keys:
            if any(lookup(cells[names.index(name)]) for _, cells in rows):
                return names.index(name), lookup, lookup is of_file
        if not keys:
            raise UnusableError(f"needs a `{columns.FILE}` column; it has {some(names, 9)}")
        raise UnusableError(
            f"names none of the images: its first `{keys[0][0]}` is "
            f"`{rows[0][1][names.index(keys[0][0])]}`, and the first image is "
            f"{self._plan.entries[0].photo.name}"
        )

    def _tell(self, entry: Entry, where: str, facts: Facts) -> None:
        told = self._told.setdefault(entry, [])
        for earlier_place, earlier in told:
            for name in sorted(earlier.keys() & facts.keys()):
                if not _same(earlier[name], facts[name]):
                    raise EyesetError(
                        f"{earlier_place} and {where} disagree about {entry.photo.name}: "
                        f"{name} is `{earlier[name]}` and `{facts[name]}`. Keep one of them."
                    )
        told.append((where, facts))


def _unify_types(plan: Plan) -> None:
    """A column that is numbers in one table and text in another is text."""
    for name in plan.declared:
        holders = [entry.facts for entry in plan.entries if name in entry.facts]
        kinds = {type(facts[name]) for facts in holders}
        if len(kinds) > 1:
            for facts in holders:
                facts[name] = (float if kinds == {int, float} else str)(facts[name])


def _same(one: Any, other: Any) -> bool:
    """A workbook and its CSV round the same number differently."""
    both_numbers = isinstance(one, float) and isinstance(other, float)
    return math.isclose(one, other, rel_tol=1e-6) if both_numbers else one == other
