"""What the catalog knows of an output and of a version. A release's release.json is a Version."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from eyeset.catalog.references import Reference
from eyeset.datasets.manifest import Kind, Manifest, Parent
from eyeset.datasets.shards import shards_among

# These become paths, and a record may come from anyone's repository.
Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32,64}(\.dir)?$")]
FileName = Annotated[str, StringConstraints(pattern=r"^([\w-]+/)*[\w-][\w.-]*$")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Output(Record):
    """A dataset, generator, model, result or export. It names no person."""

    place: str = Field(description="Its folder in the workspace, such as `datasets/eyes`.")
    kind: Kind
    digest: Hash
    recipe: dict[str, Any]
    parents: list[Parent]
    licence: list[str]
    real: bool
    counts: dict[str, Any]
    content: str | None = None
    withheld: int = Field(0, description="Rows left out because consent was withdrawn.")
    path: str | None = Field(None, description="The folder that it was ingested from.")

    @classmethod
    def of(cls, manifest: Manifest, place: str) -> Self:
        return cls(
            place=place,
            digest=manifest.digest,
            content=manifest.details.get("content"),
            withheld=manifest.details.get("withheld", 0),
            **{name: getattr(manifest, name) for name in _COPIED},
        )

    @property
    def name(self) -> str:
        return self.place.rpartition("/")[2]

    @property
    def step(self) -> str:
        return self.recipe["use"]

    @property
    def parameters(self) -> dict[str, Any]:
        return {k: v for k, v in self.recipe.items() if k != "use" and v not in (None, [], "")}


_COPIED = ("kind", "recipe", "parents", "licence", "real", "counts")


class Check(Record):
    check: str
    status: str
    severity: str
    description: str
    findings: int
    reason: str | None = None


class Audit(Record):
    passed: bool
    checks: list[Check]

    def count(self, status: str) -> int:
        return sum(check.status == status for check in self.checks)


class StoredFile(Record):
    md5: Hash = Field(description="Its name in the DVC remote.")
    sha256: Hash
    size: int
    rows: int | None = Field(None, description="Of a shard.")


class Version(Record):
    """A dataset as it was released, or as it now is in the workspace."""

    name: str
    version: str | None = Field(None, description="Null for the workspace's copy.")
    date: str | None = None
    size: int = Field(description="In bytes.")
    dataset: Output
    ancestors: list[Output] = Field(description="All that it was made from, nearest first.")
    audit: Audit | None = Field(description="Null if these bytes have not been audited.")
    withdrawn: bool = False
    remote: str | None = Field(None, description="The name of the DVC remote that holds it.")
    listing: Hash | None = Field(None, description="DVC's hash of the folder.")
    files: dict[FileName, StoredFile] = {}

    @property
    def reference(self) -> Reference:
        return Reference(self.name, self.version)

    @property
    def state(self) -> str:
        if self.withdrawn or self.version:
            return "withdrawn" if self.withdrawn else "released"
        return (
            ("audit passed" if self.audit.passed else "audit failed")
            if self.audit
            else "not audited"
        )

    def brief(self) -> dict[str, Any]:
        """What a list of versions says of each."""
        own = self.model_dump(include={"name", "version", "date", "size", "withdrawn"})
        made = self.dataset.model_dump(include={"digest", "licence", "real", "content"})
        return {**own, "state": self.state, **made, **self.dataset.counts}

    def shards(self, column: str) -> list[str]:
        return shards_among(self.files, column)
