"""An output described, for `eyeset info`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.schema import INDEX
from eyeset.datasets.summary import summarise
from eyeset.errors import counted, some


def describe(folder: Path, verify: bool = False) -> tuple[str, dict[str, Any]]:
    """The description in words, and as facts. To `verify` is to read every byte."""
    manifest = Manifest.read(folder)
    for name in manifest.files:
        if verify or not (folder / name).is_file():
            manifest.verified(folder, name)
    facts = {"digest": manifest.digest, **manifest.model_dump(mode="json"), **manifest.counts}
    recipe = dict(manifest.recipe)
    people = manifest.fitted_on
    fitted_on = [
        f"{counted(len(ids), 'subject')} of {name}" for name, ids in people.subjects.items()
    ]
    lines = {
        **(_contents(Dataset(folder)) if manifest.kind == "dataset" else {}),
        "made by": f"{recipe.pop('use')} ({_listed(recipe, '=')})".removesuffix(" ()"),
        "parents": ", ".join(f"{parent.role} {parent.digest[:12]}" for parent in manifest.parents),
        "fitted on": ", ".join(fitted_on + ["frames without subject ids"] * bool(people.frames)),
        "licence": ", ".join(manifest.licence),
        "real people": "yes" if manifest.real else "no",
        "digest": manifest.digest[:12],
        "verified": f"all {counted(len(manifest.files), 'file')}" * verify,
    }
    head = summarise(manifest.counts) if manifest.kind == "dataset" else f"a {manifest.kind}"
    body = [f"  {label:12}{text}" for label, text in lines.items() if text]
    return "\n".join([f"{folder}: {head}", *body]), facts


def _contents(dataset: Dataset) -> dict[str, str]:
    frames = Counter(
        f"{width}x{height} {'colour' if channels == 3 else 'grey'} {depth}-bit"
        for width, height, channels, depth in zip(
            *map(dataset.column, ("width", "height", "channels", "bit_depth")), strict=True
        )
    )
    dilations = sorted(filter(None, dataset.column("dilation")))
    counts = dataset.manifest.counts
    return {
        dataset.content: some(f"{frame} ({count:,})" for frame, count in frames.most_common()),
        "regions": ", ".join(counts["regions"]),
        "sensors": _listed(counts["sensors"], " "),
        "dilation": f"{dilations[0]:.2f} to {dilations[-1]:.2f}" if dilations else "",
        "columns": some(sorted({*dataset.table.column_names} - {*INDEX.names}), 20),
        "rejected": f"{counts['rejected']:,} (see rejected.parquet)" if counts["rejected"] else "",
    }


def _listed(values: Mapping[str, Any], between: str) -> str:
    return ", ".join(f"{k}{between}{v}" for k, v in values.items() if v not in (None, [], ""))
