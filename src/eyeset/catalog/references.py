"""`name@1.2.0`, and the git tags that stand for it."""

import re
from typing import NamedTuple

from eyeset.errors import EyesetError

LATEST = "latest"
DEREGISTERED = "!"  # gto's suffix for a version that is no longer to be used

_NUMBER = r"(0|[1-9][0-9]{0,17})"
_PART = r"[0-9A-Za-z-]{1,64}"
_VERSION = re.compile(
    rf"v?{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-({_PART}(?:\.{_PART})*))?"
    r"(?<!\.lock)"  # which git refuses as the end of a tag
)
TAG = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]*@(?=v){_VERSION.pattern}")


class Reference(NamedTuple):
    name: str
    version: str | None  # None for the dataset as it is in the workspace

    @classmethod
    def parse(cls, text: str) -> "Reference":
        name, at, version = text.partition("@")
        return cls(name, (LATEST if version == LATEST else plain(version)) if at else None)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name

    @property
    def tag(self) -> str:
        return f"{self.name}@v{self.version}"

    @property
    def folder(self) -> str:
        """Where git holds this release's record, card and Croissant metadata."""
        return f"releases/{self.name}/{self.version}"


def plain(version: str) -> str:
    """A version without its `v`."""
    if not _VERSION.fullmatch(version):
        raise EyesetError(f"`{version}` is not a version. Write it like 1.2.0, or 1.2.0-rc.1.")
    return version.removeprefix("v")


def precedence(version: str) -> tuple[object, ...]:
    """Sorts versions as Semantic Versioning does: 1.9.0, 1.10.0-rc.1, 1.10.0."""
    numbers, _, candidate = version.partition("-")
    parts = [(0, int(part)) if part.isdigit() else (1, part) for part in candidate.split(".")]
    return (*map(int, numbers.split(".")), not candidate, parts)
