"""The two datasets that a diff names: folders, or versions in a catalog."""

from pathlib import Path

from eyeset.catalog.catalog import Catalog
from eyeset.catalog.diff import Side
from eyeset.catalog.outputs import ancestors
from eyeset.catalog.records import Output, Version
from eyeset.datasets.dataset import Dataset, read_table
from eyeset.pipeline.workspace import enclosing


def sides(names: tuple[str, str], repo: str | None) -> tuple[Side, Side]:
    in_reach = bool(repo or enclosing())
    catalog = Catalog.at(repo) if in_reach else None

    def side(name: str) -> Side:
        if Path(name).exists() or "/" in name or not (in_reach or "@" in name):
            return _of_folder(Path(name), catalog)
        found = catalog or Catalog.at(None)  # which says that there is no workspace
        return side_of(found, found.find(name))

    return side(names[0]), side(names[1])


def side_of(catalog: Catalog, version: Version) -> Side:
    catalog.require_consent(version)
    return Side(read_table(catalog.index_file(version)), [version.dataset, *version.ancestors])


def _of_folder(folder: Path, catalog: Catalog | None) -> Side:
    dataset, known = Dataset(folder), catalog.known if catalog else {}
    output = known.get(dataset.manifest.digest) or Output.of(dataset.manifest, folder.as_posix())
    return Side(dataset.table, [output, *ancestors(output, known)])
