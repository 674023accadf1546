"""One sample's history: back to its source file, and on into what was made from it."""

from collections.abc import Callable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from eyeset.catalog.catalog import UnknownError
from eyeset.catalog.lineage import Lineage
from eyeset.catalog.records import Output, Record, Version
from eyeset.datasets.dataset import read_table
from eyeset.datasets.schema import TRAINING

_SAME_IMAGE = ("image_sha256", "image_sha256")  # how a row is known once its id has changed


class Relative(Record):
    """A row that a sample came from, or that was made from it."""

    dataset: str = Field(description="A reference, such as `eyes@1.2.0`.")
    row: int
    id: str
    step: str
    split: str | None
    source: str | None = Field(description="Its file, below the folder that was ingested.")


class History(Record):
    origins: list[Relative] = Field(description="The row itself, then back to its source.")
    offspring: list[Relative]
    learners: list[str] = Field(description="Models and generators that could learn from it.")
    source: str | None = Field(description="The file that it began as.")


class Genealogy:
    def __init__(
        self, lineage: Lineage, index_of: Callable[[Version], pa.Table] | None = None
    ) -> None:
        read = cache(read_table)
        self._lineage = lineage
        self._index_of = index_of or (lambda version: read(lineage.catalog.index_file(version)))

    def locate(self, output: Output, sample: str) -> tuple[Version, int]:
        """The row with that id in a dataset, or in the nearest that a model was made from."""
        for candidate in (output, *self._lineage.kin(output).ancestors):
            version = self._lineage.readable(candidate)
            if version and (row := pc.index(self._index_of(version)["id"], sample).as_py()) >= 0:
                return version, row
        raise UnknownError(f"Neither {output.place} nor its sources has a row `{sample}`.")

    def history(self, version: Version, row: int) -> History:
        origins, offspring = self._origins(version, row), self._offspring(version, row)
        trained = {r.dataset for r in (origins[0], *offspring) if r.split in TRAINING}
        datasets = (self._lineage.catalog.find(reference).dataset for reference in trained)
        made = (child for dataset in datasets for child in self._lineage.children(dataset))
        learners = {child.place for child in made if child.kind in ("model", "generator")}
        source = next(filter(None, (origin.source for origin in reversed(origins))), None)
        return History(
            origins=origins, offspring=offspring, learners=sorted(learners), source=source
        )

    def _origins(self, version: Version, row: int) -> list[Relative]:
        found: list[Relative] = []
        place: tuple[Version, int] | None = version, row
        while place and (relative := self._relative(*place)) not in found:
            found.append(relative)
            place = self._origin(*place)
        return found

    def _origin(self, version: Version, row: int) -> tuple[Version, int] | None:
        cells = self._cells(version, row)
        earlier = list(self._lineage.nearest(version.dataset, upward=True))
        for holders, key in (
            (earlier, ("id", "id")),
            ([version, *earlier], ("id", "parent")),
            (earlier, _SAME_IMAGE),
        ):
            for holder in holders:
                if rows := self._rows_with(holder, cells, key):
                    return holder, rows[0]
        return None

    def _offspring(self, version: Version, row: int) -> list[Relative]:
        found: list[Relative] = []
        waiting = [(version, row)]
        while waiting:
            here, at = waiting.pop(0)
            cells = self._cells(here, at)
            made = [(here, child) for child in self._rows_with(here, cells, ("parent", "id"))]
            for later in self._lineage.nearest(here.dataset, upward=False):
                rows = self._rows_with(later, cells, ("id", "id"), ("parent", "id"))
                made += [(later, r) for r in rows or self._rows_with(later, cells, _SAME_IMAGE)]
            for place in made:
                if (relative := self._relative(*place)) not in found:
                    found.append(relative)
                    waiting.append(place)
        return found

    def _cells(self, version: Version, row: int) -> dict[str, str | None]:
        return self._index_of(version).slice(row, 1).to_pylist()[0]

    def _rows_with(
        self, version: Version, cells: dict[str, str | None], *keys: tuple[str, str]
    ) -> list[int]:
        """The rows whose column holds the sample's cell, for each (column, cell) in turn."""
        index = self._index_of(version)
        hits = (pc.equal(index[column], cells[cell]) for column, cell in keys if cells[cell])
        return [row for hit in hits for row in pc.indices_nonzero(hit.combine_chunks()).to_pylist()]

    def _relative(self, version: Version, row: int) -> Relative:
        cells, folder = self._cells(version, row), version.dataset.path
        source = cells["source"]
        return Relative(
            dataset=str(version.reference),
            row=row,
            id=str(cells["id"]),
            step=version.dataset.step,
            split=cells["split"],
            source=f"{folder.rstrip('/')}/{source}" if folder and source else source,
        )
