"""The releases in a git repository, read from its tags with no checkout."""

import hashlib
import re
import secrets
import shutil
import warnings
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from eyeset.catalog.records import Version
from eyeset.catalog.references import DEREGISTERED, TAG, Reference, precedence
from eyeset.datasets.cache import cache_home
from eyeset.datasets.consent import REASON
from eyeset.datasets.locking import waiting_for
from eyeset.datasets.staging import RECORD
from eyeset.errors import EyesetError
from eyeset.pipeline import withdrawals
from eyeset.pipeline.git import git


class Repository:
    """`folder` is where git runs: the workspace itself, or a copy of `url` in the cache."""

    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url = folder, url

    @classmethod
    def fetched(cls, url: str) -> Self:
        """The repository at `url` as it is now, or as it last was if it cannot be reached."""
        url = str(Path(url).resolve()) if Path(url).exists() else url
        copy = cls(cache_home() / "repositories" / _key(url), url)
        with waiting_for(copy.folder):
            try:
                copy._update()
            except EyesetError as error:
                cause = str(error).replace(url, copy.public_url).partition(": ")[2]
                problem = f"Cannot read the repository {copy.public_url}: {' '.join(cause.split())}"
                if not copy.folder.exists():
                    raise EyesetError(problem) from None
                warnings.warn(
                    f"{problem}\nUsing the copy in the cache, which may lack newer releases and "
                    "withdrawals.",
                    stacklevel=2,
                )
        return copy

    def _update(self) -> None:
        for partial in self.folder.parent.glob(f"{self.folder.name}.partial-*"):
            shutil.rmtree(partial, ignore_errors=True)
        if self.folder.exists():
            # What a killed fetch has left would stop this one, and so hide new withdrawals.
            for pattern in ("*.lock", "refs/**/*.lock", "objects/*/tmp_*"):
                for leftover in self.folder.glob(pattern):
                    leftover.unlink(missing_ok=True)
            refs = [f"+refs/{kind}/*:refs/{kind}/*" for kind in ("heads", "tags")]
            git("fetch", "--quiet", "--prune", "--", self.url, *refs, inside=self.folder)
            return
        # Named afresh, since the git of a killed command may still be writing to its own.
        partial = self.folder.with_suffix(f".partial-{secrets.token_hex(4)}")
        git("clone", "--quiet", "--bare", "--no-hardlinks", "--", self.url, str(partial))
        partial.rename(self.folder)

    @property
    def key(self) -> str:
        return _key(self.url)

    @property
    def public_url(self) -> str:
        """Without any password."""
        return without_password(self.url)

    @property
    def local_path(self) -> Path | None:
        path = Path(self.url.removeprefix("file://"))
        return path if path.is_dir() else None

    def refs(self, kind: str) -> list[str]:
        """The names of the `tags` or `heads`."""
        listed = git(
            "for-each-ref", "--format=%(refname:strip=2)", f"refs/{kind}", inside=self.folder
        )
        return listed.decode().splitlines()

    def read(self, *names: str) -> list[bytes | None]:
        """Files named as `REVISION:PATH`; None for one that is not there."""
        asked = "".join(f"{name}\n" for name in names).encode()
        answer, at = git("cat-file", "--batch", inside=self.folder, feed=asked), 0
        found: list[bytes | None] = []
        for _ in names:
            end = answer.index(b"\n", at)
            header, at = re.fullmatch(rb"\w+ \w+ (\d+)", answer[at:end]), end + 1
            found.append(answer[at : at + int(header[1])] if header else None)
            at += int(header[1]) + 1 if header else 0
        return found

    def file_of(self, release: Reference, name: str) -> bytes | None:
        """One of the files that a release keeps in git."""
        return self.read(f"refs/tags/{release.tag}:{release.folder}/{name}")[0]

    @cached_property
    def releases(self) -> list[Version]:
        """By name, and newest first."""
        tags = self.refs("tags")
        references = [Reference.parse(tag) for tag in tags if TAG.fullmatch(tag)]
        references.sort(key=lambda reference: precedence(str(reference.version)), reverse=True)
        references.sort(key=lambda reference: reference.name)
        records = self.read(*(f"refs/tags/{r.tag}:{r.folder}/{RECORD}" for r in references))
        withdrawn = self._withdrawn(tags)
        return [
            _version(record, reference, str(reference) in withdrawn)
            for reference, record in zip(references, records, strict=True)
            if record is not None  # a tag of something else, such as a model
        ]

    def _withdrawn(self, tags: list[str]) -> set[str]:
        """A withdrawal is both a commit and a tag, so that pushing either is enough."""
        marked = [t[:-1] for t in tags if t.endswith(DEREGISTERED) and TAG.fullmatch(t[:-1])]
        messages = self.read(*(f"refs/tags/{tag}{DEREGISTERED}" for tag in marked))
        names = {
            str(Reference.parse(tag))
            for tag, message in zip(marked, messages, strict=True)
            if REASON.encode() in (message or b"").lower()
        }
        heads = ["HEAD", *(f"refs/heads/{head}" for head in self.refs("heads"))]
        for text in filter(None, self.read(*(f"{h}:{withdrawals.FILE.as_posix()}" for h in heads))):
            names.update(*(withdrawal.releases for withdrawal in withdrawals.parse(text)))
        return names


def without_password(url: str) -> str:
    return re.sub(r"(?<=^https://)[^/]*@|(?<=^http://)[^/]*@|(?<=://)[^/@:]*:[^/]*@", "", url)


def _version(record: bytes, reference: Reference, withdrawn: bool) -> Version:
    try:
        version = Version.model_validate_json(record)
    except ValidationError:
        raise EyesetError(
            f"{reference.folder}/{RECORD} is damaged at the tag {reference.tag}, or was written "
            "by a newer eyeset."
        ) from None
    return version.model_copy(update={**reference._asdict(), "withdrawn": withdrawn})


def _key(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:16]
