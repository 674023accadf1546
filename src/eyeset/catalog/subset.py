"""Some rows of a release, as a dataset of their own."""

from pathlib import Path
from typing import ClassVar

from eyeset.catalog.downloads import Downloads
from eyeset.catalog.remote_dataset import RemoteDataset
from eyeset.errors import EyesetError
from eyeset.steps.kinds import DatasetStep
from eyeset.steps.parallel import progress


class _Subset(DatasetStep):
    """Only the recipe of a subset: `pull` is not a step that a pipeline can use."""

    use: ClassVar[str] = "pull"

    release: str
    where: str


def write_subset(downloads: Downloads, where: str, folder: Path) -> None:
    step = _Subset(release=str(downloads.release.reference), where=where)
    whole = RemoteDataset(downloads)
    rows = whole.where(where)
    if not rows:
        raise EyesetError(f"None of the {len(whole):,} rows of {step.release} meets {where!r}.")
    samples = progress(rows, step.use, len(rows))
    outcome = step.store(folder, samples, whole.content, whole.declared)
    step.manifest(folder, outcome, [("dataset", whole.manifest)]).write(folder)
