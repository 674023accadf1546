"""The two datasets that a diff names: folders, or versions in a catalog."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.catalog.catalog import Catalog
from eyeset.catalog.diff import Side
from eyeset.catalog.outputs import ancestors
from eyeset.catalog.records import Output, Version
from eyeset.datasets.manifest import Manifest
from eyeset.pipeline.workspace import enclosing

_ONE_A_ROW = {"id", "source", "parent", "image_sha256", "mask_sha256"}


def sides(names: tuple[str, str], repo: str | None) -> tuple[Side, Side]:
    in_reach = bool(repo or enclosing())
    catalog = Catalog.at(repo) if in_reach else None

    def side(name: str) -> Side:
        if Path(name).exists() or "/" in name or not (in_reach or "@" in name):
            return _of_folder(Path(name), catalog)
        found = catalog or Catalog.at(None)  # which says that there is no workspace
        return _of_version(found, found.find(name))

    return side(names[0]), side(names[1])


def _of_version(catalog: Catalog, version: Version) -> Side:
    catalog.require_consent(version)
    return Side(_compact(catalog.index_file(version)), [version.dataset, *version.ancestors])


def _of_folder(folder: Path, catalog: Catalog | None) -> Side:
    manifest, known = Manifest.read(folder, "dataset"), catalog.known if catalog else {}
    output = known.get(manifest.digest) or Output.of(manifest, folder.as_posix())
    index = _compact(manifest.verified(folder, "index.parquet"))
    return Side(index, [output, *ancestors(output, known)])


def _compact(index: Path) -> pa.Table:
    """With its text as numbered categories, which are much quicker to compare."""
    texts = [field.name for field in pq.read_schema(index) if field.type == pa.string()]
    with pq.ParquetFile(index, read_dictionary=sorted({*texts} - _ONE_A_ROW)) as file:
        return file.read().combine_chunks()
