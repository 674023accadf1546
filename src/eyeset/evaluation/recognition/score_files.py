"""Pair scores on disk: writing ours, and reading another matcher's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.errors import EyesetError
from eyeset.evaluation.recognition.pairing import Scored, comparable
from eyeset.evaluation.recognition.rows import Rows
from eyeset.files.cells import read_sheet
from eyeset.files.file import essential, folded
from eyeset.files.listing import loose_file

_SCHEMA = pa.schema(
    {"probe": pa.string(), "gallery": pa.string(), "genuine": pa.bool_(), "distance": pa.float32()}
)
_SCORES = ("distance", "similarity", "score")
_NO_SCORE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_BATCH, _SAMPLE = 65_536, 2500


def written(path: Path, rows: Rows, batches: Iterable[Scored]) -> Iterator[Scored]:
    """`batches`, saved as they pass. A pair that could not be compared has a null distance."""
    ids = pa.array(rows.ids)
    with pq.ParquetWriter(path, _SCHEMA, compression="zstd") as writer:
        for scored in batches:
            genuine = rows.iris[scored.probe] == rows.iris[scored.gallery]
            distance = pa.array(scored.distance, pa.float32(), from_pandas=True)
            parts = [ids.take(scored.probe), ids.take(scored.gallery), pa.array(genuine), distance]
            writer.write_batch(pa.record_batch(parts, schema=_SCHEMA))
            yield scored


class ScoreFile:
    """A table of probe, gallery and score. One reading finds its scale, and a second counts."""

    def __init__(self, path: Path, rows: Rows) -> None:
        self._path, self._rows, self._sign, self._mutual = path, rows, 1, False
        self._names = _names(rows, rows.of(-1)), _names(rows, rows.of(0))
        self._column = ""
        self.left_out = 0
        sides, sums, seen = np.zeros((2, len(rows)), bool), np.zeros(2), np.zeros(2)
        samples = [np.empty(0), np.empty(0)]
        for scored in self.batches():
            sides[0, scored.probe] = sides[1, scored.gallery] = True
            genuine = rows.iris[scored.probe] == rows.iris[scored.gallery]
            for kind in (0, 1):
                scores = scored.distance[(genuine == kind) & ~np.isnan(scored.distance)]
                sums[kind], seen[kind] = sums[kind] + scores.sum(), seen[kind] + len(scores)
                samples[kind] = _thinned(np.union1d(samples[kind], scores))
        if not seen.all():
            lacking = "impostor" if seen[1] else "genuine"
            raise EyesetError(f"{path} has no score for any {lacking} pair.")
        impostor, own = sums / seen
        self.similarities = self._column == "similarity" or (
            self._column == "score" and bool(own > impostor)
        )
        self._sign, self._mutual = -1 if self.similarities else 1, bool(sides.all(axis=0).any())
        self.levels = np.unique(self._sign * np.concatenate(samples))
        self.used = np.flatnonzero(sides.any(axis=0))

    def batches(self) -> Iterator[Scored]:
        """The pairs that count, with similarities negated."""
        self.left_out, records = 0, self._records()
        while batch := list(islice(records, _BATCH)):
            probe, gallery, score = map(np.array, zip(*map(self._parsed, batch), strict=True))
            kept = comparable(self._rows, probe, gallery)
            self.left_out += int((~kept).sum())
            mutual = np.full(len(kept), self._mutual)
            yield Scored(probe, gallery, self._sign * score, mutual).take(kept)

    def _records(self) -> Iterator[tuple[str, Any, Any, Any]]:
        with essential(file := loose_file(self._path)):
            if self._path.suffix.lower() == ".parquet":
                yield from self._parquet_records()
                return
            sheet = read_sheet(file, lambda header: bool(_wanted(header)))
            places = self._places(sheet.header if sheet else [])
            for line, cells in sheet.rows if sheet else ():
                yield f"line {line}", cells[places[0]], cells[places[1]], cells[places[2]]

    def _parquet_records(self) -> Iterator[tuple[str, Any, Any, Any]]:
        try:
            with pq.ParquetFile(self._path) as file:
                header = file.schema_arrow.names
                names, number = [header[place] for place in self._places(header)], 0
                for batch in file.iter_batches(_BATCH, columns=names):
                    for probe, gallery, score in zip(
                        *batch.select(names).to_pydict().values(), strict=True
                    ):
                        yield f"row {(number := number + 1)}", probe, gallery, score
        except (pa.ArrowException, OSError):
            raise EyesetError(f"{self._path} is damaged, or is not a Parquet file.") from None

    def _places(self, header: list[str]) -> list[int]:
        if not (places := _wanted(header)):
            raise EyesetError(
                f"{self._path} must be a table with the columns probe, gallery, "
                "and distance, similarity or score."
            )
        self._column = header[places[2]].strip().lower()
        return places

    def _parsed(self, record: tuple[str, Any, Any, Any]) -> tuple[int, int, float]:
        place, *names, score = record
        found: list[int] = []
        for name, known in zip(map(str, names), self._names, strict=True):
            meant = known.get(name) or known.get(folded(name), set())
            if len(meant) != 1:
                fault = "names several rows. Use their ids" if meant else "is no row's id or file"
                raise EyesetError(f"{self._path}, {place}: `{name}` {fault}.")
            found += meant
        text = "" if score is None else str(score).lower().replace("\N{MINUS SIGN}", "-")
        if text in _NO_SCORE:
            return found[0], found[1], np.nan
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = np.inf
        if not abs(number) < 1e30:
            raise EyesetError(f"{self._path}, {place}: the score `{score}` is not a number.")
        return found[0], found[1], number


def _wanted(header: list[str]) -> list[int]:
    """The places of probe, gallery and score; none, unless all are there."""
    names = [name.strip().lower() for name in header]
    wanted = ("probe", "gallery", next((name for name in _SCORES if name in names), ""))
    return [names.index(name) for name in wanted] if wanted[2] and {*wanted} <= {*names} else []


def _names(rows: Rows, among: np.ndarray) -> dict[str, set[int]]:
    """The rows that each name may mean: an id, or a source's path, file name or stem."""
    names, sources = defaultdict[str, set[int]](set), rows.column("source")
    for row in among.tolist():
        if sources[row] and rows.parent[row] < 0:
            path = PurePosixPath(folded(sources[row]))
            for name in (str(path), path.name, path.stem):
                names[name].add(row)
        names[folded(rows.ids[row])].add(row)
    return {**names, **{rows.ids[row]: {row} for row in among.tolist()}}


def _thinned(ordered: np.ndarray) -> np.ndarray:
    """At most _SAMPLE values, evenly by rank, with both ends."""
    return ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), _SAMPLE)).round().astype(int)]
