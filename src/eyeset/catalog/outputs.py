"""Everything that a workspace has built, and what each was made from."""

import json
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eyeset.catalog.records import Audit, Output, Version
from eyeset.datasets.manifest import FILE_NAME, Manifest, Parent
from eyeset.errors import EyesetError
from eyeset.pipeline.entries import PARAMS, REPORTS

FOLDERS = ("datasets", "generators", "training", "exports")


def manifests_in(root: Path, folders: Iterable[str | Path] = FOLDERS) -> dict[str, Manifest]:
    """By place. One that cannot be read is passed over, with a warning."""
    found = {}
    for folder in folders:
        for path in sorted((root / folder).glob(f"[!.]*/{FILE_NAME}")):
            try:
                found[path.parent.relative_to(root).as_posix()] = Manifest.read(path.parent)
            except (EyesetError, OSError) as error:
                warnings.warn(f"{path.parent.name} is left out. {error}", stacklevel=1)
    return found


def outputs_in(root: Path) -> list[Output]:
    outputs = {place: Output.of(manifest, place) for place, manifest in manifests_in(root).items()}
    # A manifest holds no path, so only params.yaml says where an ingest read from.
    for name, path in _ingested_paths(root).items():
        if output := outputs.get(f"datasets/{name}"):
            export = outputs.get(Path(path).as_posix())
            parents = [Parent(role="path", digest=export.digest)] if export else []
            changes = {"path": path, "parents": [*output.parents, *parents]}
            outputs[output.place] = output.model_copy(update=changes)
    return list(outputs.values())


def _ingested_paths(root: Path) -> dict[str, str]:
    try:
        entries = YAML(typ="safe").load(root / PARAMS)["ingest"]
        return {str(name): str(entry["path"]) for name, entry in entries.items()}
    except (YAMLError, OSError, KeyError, TypeError, AttributeError):
        return {}


def ancestors(output: Output, known: Mapping[str, Output]) -> list[Output]:
    """Those that are `known` by digest, nearest first."""
    found, waiting = dict[str, Output](), [output]
    while waiting:
        for parent in waiting.pop(0).parents:
            if parent.digest in known and parent.digest not in found:
                found[parent.digest] = known[parent.digest]
                waiting.append(known[parent.digest])
    return list(found.values())


def working_version(root: Path, dataset: Output, known: Mapping[str, Output]) -> Version:
    files = (path for path in (root / dataset.place).rglob("*") if path.is_file())
    return Version(
        name=dataset.name,
        size=sum(path.stat().st_size for path in files),
        dataset=dataset,
        ancestors=ancestors(dataset, known),
        audit=_audit(root, dataset),
    )


def _audit(root: Path, dataset: Output) -> Audit | None:
    try:
        details = Manifest.read(root / REPORTS / dataset.name, "report").details
    except EyesetError:
        return None
    return Audit.model_validate(details) if details.get("dataset") == dataset.digest else None


def findings_in(root: Path, dataset: str) -> list[dict[str, str | None]]:
    report = root / REPORTS / dataset
    path = Manifest.read(report, "report").verified(report, "report.json")
    return json.loads(path.read_bytes())["findings"]
