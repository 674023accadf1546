"""A step: its parameters, written once, and the making of its output."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from eyeset.datasets.manifest import FORMAT_VERSION, Kind, Manifest, Parent, file_digest, files_in
from eyeset.datasets.people import People
from eyeset.datasets.staging import staged
from eyeset.steps.parallel import parallel_map


@dataclass(frozen=True)
class Input:
    """Marks a field as the path of something that a step reads. Paths stay out of recipes."""

    kind: Kind | None = None  # None for the user's own files
    argument: str | None = None  # its name on the command line, where it is not an option


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the lower bound must come first")
    return bounds


Ascending = AfterValidator(_ascending)
Seed = Annotated[int, Field(ge=0, lt=2**63, description="Seed of every random choice.")]
DatasetPath = Annotated[Path, Input("dataset", "DS")]


@dataclass(frozen=True)
class Outcome:
    """What a step has to say about its output."""

    text: str
    details: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, Any] = field(default_factory=dict)
    # These three are added to what the step's inputs pass down.
    licence: tuple[str, ...] = ()
    real: bool = False
    fitted_on: People = field(default_factory=People)
    passed: bool = True

    def facts(self) -> dict[str, Any]:
        return {**self.counts, **self.details}


class Step(BaseModel):
    """Its fields are its params.yaml entry, its command-line options and its reference docs."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    use: ClassVar[str]  # its name in params.yaml and on the command line
    makes: ClassVar[Kind]

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_as_a_number(cls, value: object, info: ValidationInfo) -> object:
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("it is not a switch")
        return value

    def build(self, folder: Path) -> Outcome:
        """Write the output's files into an empty folder."""
        raise NotImplementedError

    def needs_out(self) -> bool:
        """False for a step that is worth running for what it prints."""
        return self.makes != "report"

    def inherit(self, fitted_on: People) -> People:
        """The people whom an input was fitted on, as the output names them."""
        return fitted_on

    def run(self, out: Path | None = None) -> Outcome:
        """Make the output at `out`, whole or not at all. With no `out`, nothing is kept."""
        parents = [(role, Manifest.read(path, kind)) for role, path, kind in self.inputs() if kind]
        if out is None:
            with TemporaryDirectory() as scratch:
                return self.build(Path(scratch))
        with staged(out, self.makes, (path for _, path, _ in self.inputs())) as folder:
            outcome = self.build(folder)
            self.manifest(folder, outcome, parents).write(folder)
        return outcome

    def inputs(self) -> list[tuple[str, Path, Kind | None]]:
        """The field, path and kind of everything that this step reads."""
        found = []
        for name, marker in self.input_fields().items():
            value = getattr(self, name)
            paths = value if isinstance(value, tuple) else () if value is None else (value,)
            found += [(name, Path(path), marker.kind) for path in paths]
        return found

    @classmethod
    def input_fields(cls) -> dict[str, Input]:
        return {
            name: marker
            for name, info in cls.model_fields.items()
            for marker in info.metadata
            if isinstance(marker, Input)
        }

    def manifest(
        self, folder: Path, outcome: Outcome, parents: list[tuple[str, Manifest]]
    ) -> Manifest:
        inherited, names = [parent for _, parent in parents], files_in(folder)
        hashes = parallel_map(lambda name: file_digest(folder / name), names, "hash", portable=True)
        return Manifest(
            made_by="eyeset",
            format_version=FORMAT_VERSION,
            kind=self.makes,
            recipe={
                "use": self.use,
                **self.model_dump(mode="json", exclude={*self.input_fields()}),
            },
            seed=getattr(self, "seed", None),
            parents=[Parent(role=role, digest=parent.digest) for role, parent in parents],
            licence=sorted({*outcome.licence}.union(*(parent.licence for parent in inherited))),
            real=outcome.real or any(parent.real for parent in inherited),
            fitted_on=People.union(
                [outcome.fitted_on, *(self.inherit(parent.fitted_on) for parent in inherited)]
            ),
            counts=outcome.counts,
            details=outcome.details,
            files=dict(zip(names, hashes, strict=True)),
        )
