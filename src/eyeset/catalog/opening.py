"""`eyeset.open`."""

import os
from pathlib import Path

from eyeset.datasets.dataset import Dataset


def open_dataset(
    source: str | os.PathLike[str],
    repo: str | os.PathLike[str] | None = None,
    *,
    where: str | None = None,
    remote: str | None = None,
) -> Dataset:
    """Open a dataset's folder, or a release such as `eyes@1.2.0` of the git repository `repo`.

    A release is pulled into the cache first: with `where`, only the rows that meet that SQL
    condition. `remote` stands in for the address of the repository's DVC remote.
    """
    name = os.fspath(source)
    if repo is None and (Path(name).exists() or "@" not in name or os.sep in name):
        return Dataset(name) if where is None else Dataset(name).where(where)

    from eyeset.catalog.catalog import Catalog
    from eyeset.catalog.pull import pull

    catalog = Catalog.at(os.fspath(repo) if repo else None)
    return Dataset(pull(catalog, name, where=where, remote=remote).folder)
