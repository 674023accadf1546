"""manifest.json: what an output is, how it was made, and the hash of each of its files."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from eyeset.datasets.people import People
from eyeset.errors import EyesetError

FILE_NAME = "manifest.json"
FORMAT_VERSION = 1

Kind = Literal["dataset", "generator", "model", "report", "export"]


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
    files: dict[str, str]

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
        return cls.parse(path, folder, kind)

    @classmethod
    def parse(cls, path: Path, folder: Path, kind: Kind | None = None) -> Self:
        """The manifest of `folder`, from a file that may lie elsewhere."""
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise EyesetError(
                    f"{folder} has format version {fields['format_version']}, and this eyeset "
                    f"reads up to {FORMAT_VERSION}. Upgrade eyeset."
                )
            manifest = cls.model_validate(fields)
        except (ValueError, KeyError, TypeError):
            raise EyesetError(f"{path} is damaged, or was not written by eyeset.") from None
        if kind and manifest.kind != kind:
            raise EyesetError(f"{folder} is an eyeset {manifest.kind}, but a {kind} is needed.")
        return manifest

    def write(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, self.model_dump(mode="json"))

    @property
    def digest(self) -> str:
        """Names this output's exact contents."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def verified(self, folder: Path, name: str) -> Path:
        """The path of one of this output's files, once it is known to be undamaged."""
        path = folder / name
        if not path.is_file():
            raise EyesetError(f"{path} is missing. Restore it with `dvc checkout`, or rebuild.")
        if file_digest(path) != self.files.get(name):
            raise EyesetError(f"{path} is damaged or was edited: its hash is not the manifest's.")
        return path


def write_json(path: Path, content: Any) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    """Every file below `folder`, by relative name."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())
