"""Fetching a release: all of it or none, with every byte checked."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from eyeset.catalog.card import card
from eyeset.catalog.catalog import Catalog
from eyeset.catalog.croissant import croissant
from eyeset.catalog.downloads import DamagedError, Downloads
from eyeset.catalog.records import Version
from eyeset.catalog.references import LATEST
from eyeset.catalog.subset import write_subset
from eyeset.datasets.manifest import FILE_NAME, Manifest, write_json
from eyeset.datasets.staging import CARD, CROISSANT, RECORD, check_replaceable, staged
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
    downloads.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{downloads.folder}.lock"):
        if release.withdrawn:
            downloads.purge()
        catalog.require_consent(release)
        _require_unchanged(downloads)
        part = hashlib.sha256(where.encode()).hexdigest()[:16] if where is not None else "all"
        folder = out or downloads.folder / part
        if out or not _is_whole(folder):
            if not out:
                shutil.rmtree(folder, ignore_errors=True)
            with staged(folder, "dataset", ()) as new:
                if where is None:
                    _write_whole(downloads, new, shutil.copyfile if out else os.link)
                else:
                    write_subset(downloads, where, new)
                _describe(downloads, new, where)
    return Pulled(release, folder, Manifest.read(folder), downloads.bytes_read)


def _write_whole(downloads: Downloads, folder: Path, place: Callable[[Path, Path], object]) -> None:
    release = downloads.release

    def deliver(name: str) -> str | None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            place(downloads.file(name, bar.update), folder / name)
        except DamagedError as error:
            return str(error)
        return None

    bar = tqdm(total=release.size, unit="B", unit_scale=True, leave=False, delay=1, disable=None)
    with bar, _pool() as pool:
        problems = list(filter(None, pool.map(deliver, release.files)))
    if problems:
        mending = f"`eyeset release {release.name} {release.version}`"
        advice = f"Nothing was delivered. Its owner can mend the remote by running {mending} again."
        raise DamagedError("\n".join([*problems, advice]))


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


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
        downloads.folder.mkdir(exist_ok=True)
        seen.write_text(release.files[FILE_NAME].sha256)
    elif seen.read_text() != release.files[FILE_NAME].sha256:
        raise EyesetError(
            f"{release.reference} is not what it was when you first pulled it: its tag has been "
            f"moved. To take the new contents, delete {downloads.folder}."
        )
