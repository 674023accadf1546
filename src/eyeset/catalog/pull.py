"""Fetching a release: all of it or none, with every byte checked."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from eyeset.catalog.card import card
from eyeset.catalog.catalog import Catalog
from eyeset.catalog.croissant import croissant
from eyeset.catalog.downloads import DamagedError, Downloads
from eyeset.catalog.records import Version
from eyeset.catalog.references import LATEST
from eyeset.catalog.subset import write_subset
from eyeset.datasets.disk import write_whole
from eyeset.datasets.locking import waiting_for
from eyeset.datasets.manifest import FILE_NAME, Manifest, write_json
from eyeset.datasets.staging import (
    CARD,
    CROISSANT,
    RECORD,
    check_replaceable,
    discard,
    recover,
    staged,
)
from eyeset.errors import EyesetError

_CONNECTIONS = 4


@dataclass(frozen=True)
class Pulled:
    release: Version
    folder: Path
    manifest: Manifest
    bytes_fetched: int


def pull(
    catalog: Catalog,
    reference: str,
    out: Path | None = None,
    where: str | None = None,
    remote: str | None = None,
) -> Pulled:
    """Deliver a release, or its rows that meet `where`, at `out` or else in the cache."""
    release = catalog.find(reference if "@" in reference else f"{reference}@{LATEST}")
    downloads = Downloads(catalog.repository, release, remote)
    if out:
        check_replaceable(out, "dataset")
    with waiting_for(downloads.folder):
        if release.withdrawn:
            downloads.purge()
        catalog.require_consent(release)
        _require_unchanged(downloads)
        part = hashlib.sha256(where.encode()).hexdigest()[:16] if where is not None else "all"
        folder = out or downloads.folder / part
        recover(folder)
        if out or not _is_whole(folder):
            if not out:
                discard(folder)
            with staged(folder, "dataset", ()) as new:
                if where is None:
                    _write_whole(downloads, new, shutil.copyfile if out else os.link)
                else:
                    write_subset(downloads, where, new)
                _describe(downloads, new, where)
    return Pulled(release, folder, Manifest.read(folder), downloads.bytes_read)


def _write_whole(downloads: Downloads, folder: Path, place: Callable[[Path, Path], object]) -> None:
    release = downloads.release

    def fetch(name: str) -> Path | DamagedError:
        try:
            return downloads.file(name, bar.update)
        except DamagedError as error:
            return error

    # The manifest goes last: without it, half a dataset does not open.
    names, problems = sorted(release.files, key=FILE_NAME.__eq__), []
    bar = tqdm(total=release.size, unit="B", unit_scale=True, leave=False, delay=1, disable=None)
    with bar, _pool() as pool:
        for name, fetched in zip(names, pool.map(fetch, names), strict=True):
            if isinstance(fetched, DamagedError):
                problems.append(str(fetched))
            elif not problems:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                place(fetched, folder / name)
    if problems:
        mending = f"`eyeset release {release.name} {release.version}`"
        advice = f"Nothing was delivered. Its owner can mend the remote by running {mending} again."
        raise DamagedError("\n".join([*problems, advice]))


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    """Its threads write only to the cache, so Ctrl-C need not wait for a slow remote."""
    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _describe(downloads: Downloads, folder: Path, where: str | None) -> None:
    """The card and the Croissant metadata travel with the data."""
    release = downloads.release
    write_json(folder / RECORD, release.model_dump(mode="json"))
    (folder / CARD).write_text(card(release, where), encoding="utf-8")
    write_json(folder / CROISSANT, croissant(release, folder))


def _is_whole(folder: Path) -> bool:
    with suppress(EyesetError):
        manifest = Manifest.read(folder)
        record = Version.model_validate_json((folder / RECORD).read_bytes())
        own = [manifest.digest, *(parent.digest for parent in manifest.parents)]
        return record.dataset.digest in own and all(
            manifest.verified(folder, n) for n in manifest.files
        )
    return False


def _require_unchanged(downloads: Downloads) -> None:
    """A version never changes. If its tag was moved, results that cite it no longer agree."""
    seen, release = downloads.folder / "digest", downloads.release
    if not seen.exists():
        write_whole(seen, release.files[FILE_NAME].sha256.encode())
    elif seen.read_text() != release.files[FILE_NAME].sha256:
        raise EyesetError(
            f"{release.reference} is not what it was when you first pulled it: its tag has been "
            f"moved. To take the new contents, delete {downloads.folder}."
        )
