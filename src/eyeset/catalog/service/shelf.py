"""What the service keeps between requests: the catalog, and the datasets lately looked at."""

import shutil
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, Request

from eyeset.catalog.catalog import Catalog
from eyeset.catalog.diff import Comparison, Side
from eyeset.catalog.lineage import Lineage
from eyeset.catalog.records import Version
from eyeset.catalog.samples import Genealogy
from eyeset.catalog.service.browsing import Browser
from eyeset.catalog.service.conditions import Conditions
from eyeset.datasets.consent import Marks
from eyeset.pipeline import withdrawals

_FRESH = {"workspace": 2.0, "repository": 30.0}  # seconds
_OPEN_BYTES = 2 << 30  # of indexes in memory


class Shelf:
    def __init__(self, repo: str | None) -> None:
        self._repo, self._catalog = repo, Catalog.at(repo)
        self._read_at, self._withdrawn = 0.0 if not repo else time.monotonic(), Marks()
        self._refreshing, self._opening = threading.Lock(), threading.Lock()
        self._open = OrderedDict[Hashable, Browser]()
        self._locks: dict[Hashable, threading.Lock] = {}
        self._conditions, self._scratch = Conditions(), TemporaryDirectory(prefix="eyeset-")
        self._compared = lru_cache(2)(_compare)
        self.catalog()

    def close(self) -> None:
        self._conditions.close()
        self._scratch.cleanup()

    def catalog(self) -> Catalog:
        """One request reads it again when it is old. The others do not wait for that."""
        root = self._catalog.root
        old = time.monotonic() - self._read_at > _FRESH["workspace" if root else "repository"]
        if old and self._refreshing.acquire(blocking=False):
            try:
                catalog = Catalog.of_workspace(root) if root else Catalog.at(self._repo)
                _ = catalog.versions
                self._withdrawn = withdrawals.everyone(root) if root else Marks()
                self._catalog, self._read_at = catalog, time.monotonic()
            finally:
                self._refreshing.release()
        return self._catalog

    def lineage(self) -> Lineage:
        return Lineage(self.catalog())

    def genealogy(self) -> Genealogy:
        return Genealogy(self.lineage(), lambda version: self.browser(version).dataset.table)

    def open(self, reference: str) -> Browser:
        return self.browser(self.catalog().find(reference))

    def browser(self, version: Version) -> Browser:
        catalog = self.catalog()
        catalog.require_consent(version)
        local, audit = catalog.local(version), version.audit and version.audit.model_dump_json()
        key = (version.reference, version.dataset.digest, local, audit, self._withdrawn)
        with self._opening:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:
            browser = self._open.get(key) or self._opened(catalog, version, local)
        with self._opening:
            self._open[key] = browser
            self._open.move_to_end(key)
            while len(self._open) > 2 and sum(b.size for b in self._open.values()) > _OPEN_BYTES:
                self._open.popitem(last=False)
        return browser

    def comparison(self, before: str, after: str) -> Comparison:
        return self._compared(self.open(before), self.open(after))

    def _opened(self, catalog: Catalog, version: Version, local: Path | None) -> Browser:
        if local:
            withdrawals.require_consent(local, self._withdrawn)
        dataset = catalog.open(version)
        # Conditions read a copy, which a rebuild cannot change under them.
        index = Path(self._scratch.name, f"{dataset.manifest.digest}.parquet")
        with self._opening:
            if not index.exists():
                shutil.copyfile(catalog.index_file(version), index)
        return Browser(
            version,
            dataset,
            catalog.findings(version),
            lambda condition: self._conditions.rows(index, condition, len(dataset)),
        )


def _compare(*browsers: Browser) -> Comparison:
    return Comparison(
        *(Side(b.dataset.table, [b.version.dataset, *b.version.ancestors]) for b in browsers)
    )


async def _shelf(request: Request) -> Shelf:
    return request.app.state.shelf


TheShelf = Annotated[Shelf, Depends(_shelf)]
