"""A version's metadata in MLCommons' Croissant 1.0."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.catalog.card import limits
from eyeset.catalog.records import Version
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.summary import summarise

_PARQUET = "application/x-parquet"
_OWN_TERMS = (
    *("citeAs", "column", "extract", "field", "fileProperty", "fileObject", "fileSet", "format"),
    *("includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet"),
    *("references", "regex", "repeated", "replace", "samplingRate", "separator", "source"),
    *("subField", "transform", "equivalentProperty"),
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _OWN_TERMS},
}


def croissant(version: Version, folder: Path, base: str = "") -> dict[str, Any]:
    """Of the dataset in `folder`, which is at `base` as seen from the metadata's own folder."""
    manifest = Manifest.read(folder)
    tables = [name for name in manifest.files if name.endswith(".parquet")]
    distribution: list[dict[str, Any]] = [
        {
            "@type": "cr:FileObject",
            "@id": name,
            "name": name,
            "contentUrl": base + name,
            "contentSize": f"{(folder / name).stat().st_size} B",
            "encodingFormat": _PARQUET,
            "sha256": manifest.files[name],
        }
        for name in tables
    ]
    columns = pq.read_schema(folder / "index.parquet")
    fields = [_field("index", "index.parquet", c.name, **_typed(c.type)) for c in columns]
    record_sets = [_record_set("index", "One row a sample, without pixels.", fields)]
    for name in (name for name in tables if "/" in name):
        record_sets.append(_shard(name))
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": version.name,
        "version": version.version,
        "datePublished": version.date,
        "description": summarise(manifest.counts),
        "license": manifest.licence,
        "citeAs": f"{version.reference}, digest {version.dataset.digest}",
        "keywords": ["ocular biometrics", "iris", *manifest.counts["origins"]],
        "rai:dataLimitations": list(limits(version)),
        "distribution": distribution,
        "recordSet": record_sets,
    }


def _shard(file: str) -> dict[str, Any]:
    name, column = file.removesuffix(".parquet").replace("/", "-"), file.partition("s/")[0]
    picture = _field(name, file, column, dataType="sc:ImageObject")
    picture["source"]["transform"] = {"jsonPath": "bytes"}
    words = "Label maps: 1 sclera, 2 iris, 3 pupil." if column == "mask" else "Images."
    return _record_set(name, words, [_field(name, file, "id", dataType="sc:Text"), picture])


def _record_set(name: str, description: str, fields: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "@type": "cr:RecordSet",
        "@id": name,
        "name": name,
        "description": description,
        "key": {"@id": f"{name}/id"},
        "field": fields,
    }


def _field(record_set: str, file: str, column: str, **typing: Any) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"{record_set}/{quote(column, safe='')}",
        **typing,
        "source": {"fileObject": {"@id": file}, "extract": {"column": column}},
    }


def _typed(kind: pa.DataType) -> dict[str, Any]:
    if pa.types.is_list(kind):
        return {**_typed(kind.value_type), "repeated": True}
    for test, name in (
        (pa.types.is_boolean, "Boolean"),
        (pa.types.is_integer, "Integer"),
        (pa.types.is_floating, "Float"),
        (pa.types.is_temporal, "Date"),
    ):
        if test(kind):
            return {"dataType": f"sc:{name}"}
    return {"dataType": "sc:Text"}
