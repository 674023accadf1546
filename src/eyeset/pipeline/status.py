"""What is stale. `dvc status` always lists `plan`, and misses code changed since it ran."""

import sqlite3
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eyeset.errors import EyesetError
from eyeset.pipeline import fingerprints
from eyeset.pipeline.entries import PARAMS, Entry
from eyeset.pipeline.stages import checked_entries

_LOCK = Path("dvc.lock")


def stale_stages() -> dict[str, list[str]]:
    """The reasons why each stage would run. Nothing is written."""
    entries = checked_entries()
    current = fingerprints.fingerprints(entries)
    locked = _locked() if _LOCK.exists() else {}
    changes = _dvc_status() if locked else {}

    stale = {}
    for entry in entries:
        if entry.stage not in locked:
            stale[entry.stage] = ["never built"]
            continue
        reasons = _reasons(changes.get(entry.stage, []))
        then = locked[entry.stage]["params"][str(fingerprints.FILE)][f"{entry.verb}.{entry.name}"]
        if then != current[entry.verb][entry.name]:
            reasons.append("its code or other input files changed")
        if reasons:
            stale[entry.stage] = reasons

    waiting = [entry for entry in entries if entry.stage in stale]
    while waiting:
        upstream = waiting.pop(0)
        for entry in entries:
            if entry.stage not in stale and _reads(entry, upstream):
                stale[entry.stage] = [f"may follow {upstream.stage}"]
                waiting.append(entry)
    return stale


def _locked() -> dict[str, Any]:
    try:
        return dict(YAML(typ="safe").load(_LOCK)["stages"])
    except (YAMLError, LookupError, TypeError, ValueError):
        raise EyesetError(
            f"{_LOCK} is damaged. Restore it with `git checkout {_LOCK}`, or delete it."
        ) from None


def _dvc_status() -> dict[str, list[Any]]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo
    from dvc.rwlock import RWLOCK_FILE, RWLockFileCorruptedError

    try:
        with Repo() as repo:
            try:
                return repo.status()
            except RWLockFileCorruptedError:  # DVC was stopped while it rewrote that file
                Path(repo.tmp_dir, RWLOCK_FILE).unlink()
                return repo.status()
    except DvcException as error:
        raise EyesetError(f"`dvc status` failed: {error}") from None
    except sqlite3.Error as error:
        raise EyesetError(
            f"DVC cannot use its database: {error}. See that the disk has room where "
            "`dvc version` gives `Repo.site_cache_dir`."
        ) from None


def _reads(entry: Entry, upstream: Entry) -> bool:
    """Whether `entry` reads that stage's output, or a dataset that it audits."""
    made = upstream.step.inputs()[0][1] if upstream.verb == "audit" else upstream.out
    return any(path.is_relative_to(made) for _, path, _ in entry.step.inputs())


def _reasons(changes: list[Any]) -> list[str]:
    reasons = []
    for change in changes:
        if isinstance(change, str):
            reasons.append(change)
            continue
        for paths in change.values():
            for path, state in paths.items():
                if path == str(PARAMS):
                    reasons.append("its parameters changed")
                elif path != str(fingerprints.FILE):
                    reasons.append(f"{path} is {state}")
    return reasons
