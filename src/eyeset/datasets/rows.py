"""A sample as it is stored, and reading one back."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from eyeset.datasets.index import FILE_NAME, Index
from eyeset.datasets.manifest import RESTORE, files_in
from eyeset.datasets.schema import to_row, to_sample
from eyeset.datasets.shards import ShardReader
from eyeset.errors import EyesetError
from eyeset.eye.sample import Sample

PICTURES = ("image", "mask")  # the columns that are kept in shards


class Row(NamedTuple):
    cells: dict[str, Any]
    image: bytes
    mask: bytes  # empty where there is none

    @classmethod
    def of(cls, sample: Sample) -> Self:
        return cls(
            to_row(sample), sample.picture.data, sample.labels.data if sample.labels else b""
        )


class Shards(Protocol):
    """Encoded pictures by row number."""

    def read(self, row: int) -> bytes | None: ...

    def path_of(self, row: int) -> Path: ...


class StoredRows(NamedTuple):
    """An index and its shards."""

    cells: Index
    images: Shards
    masks: Shards

    @classmethod
    def unfinished(cls, folder: Path) -> Self:
        """Those of a dataset that has no manifest yet."""
        names = files_in(folder)
        return cls(Index(folder / FILE_NAME), *(ShardReader(folder, names, c) for c in PICTURES))

    def sample(self, row: int) -> Sample:
        """Each picture is checked against its hash."""
        cells = self.cells.row(row)
        mask = self.masks.read(row) if cells["mask_sha256"] else None
        sample = to_sample(cells, self.images.read(row) or b"", mask)
        for shards, picture, digest in (
            (self.images, sample.picture, cells["image_sha256"]),
            (self.masks, sample.labels, cells["mask_sha256"]),
        ):
            if (picture and picture.digest) != digest:
                raise EyesetError(f"{shards.path_of(row)} is damaged at row {sample.id}. {RESTORE}")
        return sample
