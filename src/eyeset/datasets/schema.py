"""The index's columns, and a Sample as one of its rows."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import in_order
from eyeset.eye.sample import Sample

SPLITS = ("train", "val", "test")
TRAINING = ("train", None)  # the splits that a step may learn from or augment
CIRCLE_COLUMNS = tuple(f"{circle}_{part}" for circle in ("pupil", "iris") for part in "xyr")

_TEXT_FIELDS = (
    *("id", "source", "population", "subject", "eye", "group", "sensor", "session"),
    *("split", "origin", "label_source", "geometry_source", "parent"),
)

INDEX = pa.schema(
    [
        *((name, pa.string()) for name in _TEXT_FIELDS),
        ("regions", pa.list_(pa.string())),
        *((name, pa.int32()) for name in ("width", "height", "channels", "bit_depth")),
        *((name, pa.float64()) for name in (*CIRCLE_COLUMNS, "dilation")),
        ("image_sha256", pa.string()),
        ("mask_sha256", pa.string()),
    ]
)
_STANDARD = frozenset(INDEX.names)
FINDINGS = pa.schema((n, pa.string()) for n in ("id", "check", "severity", "other_id", "detail"))


def to_row(sample: Sample) -> dict[str, Any]:
    unknown = (None, None, None)
    circles = (*(sample.geometry.pupil or unknown), *(sample.geometry.iris or unknown))
    return {
        **sample.extra,
        **{name: getattr(sample, name) for name in _TEXT_FIELDS},
        **dict(zip(CIRCLE_COLUMNS, circles, strict=True)),
        "dilation": sample.geometry.dilation,
        "regions": list(sample.regions),
        "width": sample.size[0],
        "height": sample.size[1],
        "channels": 3 if len(sample.picture.shape) == 3 else 1,
        "bit_depth": sample.bit_depth,
        "image_sha256": sample.picture.digest,
        "mask_sha256": sample.labels.digest if sample.labels else None,
    }


def to_table(rows: list[dict[str, Any]]) -> pa.Table:
    """The standard columns, then any others by name."""
    table = pa.Table.from_pylist(rows, INDEX)
    for name in sorted({name for row in rows for name in row} - _STANDARD):
        table = table.append_column(name, pa.array([row.get(name) for row in rows]))
    return table


def geometry_of(row: Mapping[str, Any]) -> Geometry:
    values = [row.get(name) for name in CIRCLE_COLUMNS]
    return Geometry(
        *(None if None in part else Circle._make(part) for part in (values[:3], values[3:]))
    )


def to_sample(row: Mapping[str, Any], image: bytes, mask: bytes | None) -> Sample:
    frame = (row["height"], row["width"])
    return Sample(
        **{name: row[name] for name in _TEXT_FIELDS},
        picture=Picture.encoded(image, (*frame, 3) if row["channels"] == 3 else frame),
        labels=None if mask is None else Picture.encoded(mask, frame),
        regions=tuple(row["regions"]),
        geometry=geometry_of(row),
        bit_depth=row["bit_depth"],
        extra={name: value for name, value in row.items() if name not in _STANDARD},
    )


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def regions_in(index: pa.Table) -> tuple[str, ...]:
    """The regions that any row labels."""
    return in_order(index["regions"].combine_chunks().flatten().unique().to_pylist())


def with_column(table: pa.Table, name: str, values: list[Any]) -> pa.Table:
    """`table` with one of its columns replaced."""
    position = table.schema.get_field_index(name)
    return table.set_column(position, table.field(position), pa.array(values, table[name].type))
