"""manifest.json: what an output is, how it was made, and the hash of each of its files.

Its last key is `digest`, a hash of all the others, so an edit shows. Reformatting does not.
"""

import hashlib
import json
import os
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict

from eyeset.datasets.people import People
from eyeset.errors import EyesetError

FILE_NAME = "manifest.json"
FORMAT_VERSION = 1
UNSTATED = "unstated"  # the licence of a source that was given none

Kind = Literal["dataset", "generator", "model", "report", "export"]

RESTORE = "Restore it with `dvc checkout`, or rebuild."


class ForeignError(EyesetError):
    """A manifest.json that nothing shows to be eyeset's."""


class EditedError(EyesetError):
    """A manifest that reads well, but is not as it was written."""

    def __init__(self, message: str, claimed: "Manifest | None" = None) -> None:
        super().__init__(message)
        self.claimed = claimed


def _inside(name: str) -> str:
    path = PurePath(name)
    if path.anchor or not path.parts or ".." in path.parts or "\0" in name:
        raise ValueError("a file must lie inside its folder")
    return name


class Parent(BaseModel):
    role: str
    digest: str


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    made_by: Literal["eyeset"]
    format_version: int
    kind: Kind
    recipe: dict[str, Any]
    seed: int | None
    parents: list[Parent]
    licence: list[str]
    real: bool
    fitted_on: People
    counts: dict[str, Any]
    details: dict[str, Any]
    files: dict[Annotated[str, AfterValidator(_inside)], str]

    @classmethod
    def read(cls, folder: Path, kind: Kind | None = None) -> Self:
        path = folder / FILE_NAME
        if not folder.exists():
            raise EyesetError(f"{folder} does not exist.")
        if not path.is_file():
            advice = " `eyeset ingest` makes one from images." if kind == "dataset" else ""
            raise EyesetError(
                f"{folder} is not an eyeset {kind or 'output'}: it has no {FILE_NAME}.{advice}"
            )
        return cls.parse(path.read_bytes(), folder, kind)

    @classmethod
    def parse(cls, text: bytes, folder: Path, kind: Kind | None = None) -> Self:
        """The manifest of `folder`, from bytes that may come from elsewhere."""
        path, fields = folder / FILE_NAME, _fields(text, folder)
        digest = fields.pop("digest", None)
        try:
            manifest = cls.model_validate(fields)
        except ValueError:
            manifest = None
        if not manifest or digest != _digest(fields):
            problem = f"{path} was edited or is damaged: it is not as eyeset wrote it."
            raise EditedError(f"{problem} {RESTORE}", manifest)
        if kind and manifest.kind != kind:
            raise EyesetError(f"{folder} is an eyeset {manifest.kind}, but a {kind} is needed.")
        return manifest

    def write(self, folder: Path) -> None:
        fields = self.model_dump(mode="json")
        write_json(folder / FILE_NAME, {**fields, "digest": _digest(fields)})

    @property
    def digest(self) -> str:
        """Names this output's exact contents."""
        return _digest(self.model_dump(mode="json"))

    def verified(self, folder: Path, name: str) -> Path:
        """The path of one of this output's files, once it is known to be undamaged."""
        path = folder / name
        if not path.is_file():
            raise EyesetError(f"{path} is missing. {RESTORE}")
        if file_digest(path) != self.files.get(name):
            raise EyesetError(
                f"{path} is damaged or was edited: its hash is not the manifest's. {RESTORE}"
            )
        return path


def _fields(text: bytes, folder: Path) -> dict[str, Any]:
    """The JSON of a manifest, if it is eyeset's and of a version that can be read."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("made_by") != "eyeset":
        raise ForeignError(f"{folder / FILE_NAME} is damaged, or was not written by eyeset.")
    if isinstance(version := fields.get("format_version"), int) and version > FORMAT_VERSION:
        raise EyesetError(
            f"{folder} has format version {version}, and this eyeset reads up to "
            f"{FORMAT_VERSION}. Upgrade eyeset."
        )
    return fields


def _digest(fields: dict[str, Any]) -> str:
    """Keys may come in any order, except those of `files`."""
    content = {**fields, "files": list(fields["files"].items())}
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def json_bytes(content: Any) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def write_json(path: Path, content: Any) -> None:
    path.write_bytes(json_bytes(content))


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def files_in(folder: Path) -> list[str]:
    """Every file below `folder`, by relative name."""
    root = os.path.join(folder, "")  # noqa: PTH118 (a Path for each of a million files is slow)
    walked = ((f"{place}/"[len(root) :].lstrip("/"), names) for place, _, names in os.walk(root))
    return sorted(place.replace(os.sep, "/") + name for place, names in walked for name in names)
