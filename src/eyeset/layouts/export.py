"""The export step: a dataset in the form that another tool reads."""

from pathlib import Path

from pydantic import Field, field_validator

from eyeset.datasets.dataset import Dataset
from eyeset.errors import counted, suggest
from eyeset.layouts.format import known_formats
from eyeset.layouts.tables.writing import METADATA, column_types, metadata_of, write_csv
from eyeset.steps.step import DatasetPath, Outcome, Step


class Export(Step):
    """Write a dataset in another format."""

    use = "export"
    makes = "export"

    dataset: DatasetPath
    format: str = Field("folder", description="folder, mobius, coco, yolo, huggingface or csv.")

    @field_validator("format")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name.lower() not in known_formats():
            raise ValueError(f"there is no format `{name}`. {suggest(name, known_formats())}")
        return name.lower()

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset, streamed=True)
        if (files := known_formats()[self.format].write(dataset, folder)) is not None:
            write_csv(folder / METADATA, metadata_of(dataset, files))
        counts = {name: dataset.manifest.counts[name] for name in ("rows", "masks", "origins")}
        details = {
            "content": dataset.content,
            "columns": column_types(dataset.schema),
            "declared": dataset.declared,
        }
        origins = ", ".join(f"{n:,} {origin}" for origin, n in counts["origins"].items())
        rows = counted(len(dataset), "row") + f" ({origins})" * bool(origins)
        text = f"{rows}, {counts['masks']:,} with masks"
        return Outcome(f"{text}, in the {self.format} format.", details, counts)
