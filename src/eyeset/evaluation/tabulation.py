"""Per-frame segmentation scores, summed up."""

from collections.abc import Callable
from typing import Any

import numpy as np

from eyeset.errors import counted
from eyeset.evaluation.overlap import CLASS_MEASURES, CLASSES, FRAME_MEASURES, Scores

BIN_COLUMNS = ["dilation", "low", "high", "frames", "iris_iou", "pupil_iou"]


def over_frames(frames: list[Scores], statistic: Callable[[list[float]], Any]) -> dict[str, Any]:
    """A statistic of each measure, over the frames that define it."""

    def of(name: str) -> float | None:
        values = [frame[name] for frame in frames if name in frame]
        return round(float(statistic(values)), 4) if values else None

    by_class = {
        measure: {name: value for name in CLASSES if (value := of(f"{measure}.{name}")) is not None}
        for measure in CLASS_MEASURES
    }
    return {**by_class, **{measure: of(measure) for measure in FRAME_MEASURES}}


def by_dilation(
    frames: list[Scores], dilations: list[float | None], bins: int
) -> list[dict[str, Any]]:
    """Mean IoU in equal-width bins that span the frames' dilations. Empty bins are left out."""
    known = [(ratio, frame) for ratio, frame in zip(dilations, frames, strict=True) if ratio]
    edges = np.histogram_bin_edges([ratio for ratio, _ in known], bins)
    members: list[list[Scores]] = [[] for _ in range(bins)]
    for ratio, frame in known:
        members[np.digitize(ratio, edges[1:-1])].append(frame)
    table = []
    for low, high, inside in zip(edges, edges[1:], members, strict=False):
        if inside:
            iou = over_frames(inside, np.mean)["iou"]
            span = np.round([(low + high) / 2, low, high], 3).tolist()
            row = (*span, len(inside), iou.get("iris"), iou.get("pupil"))
            table.append(dict(zip(BIN_COLUMNS, row, strict=True)))
    return table


def by_group(frames: list[Scores], groups: dict[str, np.ndarray]) -> dict[str, Any]:
    """Each group's number of frames and mean IoUs."""
    return {
        name: {"frames": len(rows), **over_frames([frames[row] for row in rows], np.mean)["iou"]}
        for name, rows in groups.items()
    }


def in_words(result: dict[str, Any]) -> str:
    def cell(value: float | None) -> str:
        return f"{'-' if value is None else f'{value:.3f}':>11}"

    heads = "".join(f"{name:>11}" for name in ("IoU", "precision", "recall", "F1"))
    lines = [f"Means over {counted(result['frames'], 'frame')}.", f"{'':22}{heads}"]
    for name in result["iou"]:
        cells = (cell(result[measure].get(name)) for measure in CLASS_MEASURES)
        lines.append(f"  {name.replace('_', ' '):20}{''.join(cells)}")
    lines.append(
        "mIoU {miou:.3f}, FWIoU {fwiou:.3f}, pixel accuracy {pixel_accuracy:.3f}, "
        "its class mean {mean_pixel_accuracy:.3f}".format(**result)
    )
    bins = [row for row in result["by_dilation"] if row["iris_iou"] is not None]
    if bins:
        spans = (f"{row['low']:.2f}-{row['high']:.2f}: {row['iris_iou']:.3f}" for row in bins)
        lines.append(f"Iris IoU by dilation  {'  '.join(spans)}")
    for column, groups in result["by"].items():
        ious = (f"{name}: {cell(group.get('iris')).strip()}" for name, group in groups.items())
        lines.append(f"Iris IoU by {column}  {'  '.join(ious)}")
    return "\n".join([*lines, " ".join(result["notes"])])
