"""The workspace's list of people who withdrew consent, and the gate that it sets."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from eyeset.datasets.consent import Marks
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.errors import EyesetError, GateError

FILE = Path("curation/withdrawn.json")


class Withdrawal(BaseModel):
    """One person. Ids and images are held as hashes."""

    subject: str
    populations: list[str]
    releases: list[str]
    people: list[str]
    images: list[str]

    @property
    def marks(self) -> Marks:
        return Marks(frozenset(self.people), frozenset(self.images))


def parse(text: bytes) -> list[Withdrawal]:
    try:
        return TypeAdapter(list[Withdrawal]).validate_json(text)
    except ValidationError:
        raise EyesetError(f"{FILE} is damaged. Restore it with `git checkout`.") from None


def read(workspace: Path = Path()) -> list[Withdrawal]:
    return parse((workspace / FILE).read_bytes()) if (workspace / FILE).exists() else []


def everyone(workspace: Path = Path()) -> Marks:
    marks = Marks()
    for withdrawal in read(workspace):
        marks |= withdrawal.marks
    return marks


def require_consent(folder: Path, marks: Marks) -> None:
    """Refuse an output that was built before someone in it withdrew."""
    if not marks:
        return
    manifest = Manifest.read(folder)
    if marks.among(manifest.fitted_on) or (
        manifest.kind == "dataset" and marks.rows(Dataset(folder).table, folder.name).any()
    ):
        raise GateError(
            f"The {manifest.kind} {folder.name} holds someone who withdrew consent, or was "
            "fitted on them. `dvc repro` builds it without them."
        )
