"""Per-frame segmentation scores, summed up."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from eyeset.errors import counted
from eyeset.evaluation.breakdown import binned
from eyeset.evaluation.overlap import CLASS_MEASURES, CLASSES, FRAME_MEASURES, Scores

BIN_COLUMNS = ["dilation", "low", "high", "frames", "iris_iou", "pupil_iou"]
_MEASURES = (*(f"{m}.{name}" for m in CLASS_MEASURES for name in CLASSES), *FRAME_MEASURES)


def tabulated(frames: Iterable[Scores]) -> np.ndarray:
    """A record for each frame, with NaN for the measures that it does not define."""
    records = (tuple(frame.get(name, np.nan) for name in _MEASURES) for frame in frames)
    return np.fromiter(records, [(name, float) for name in _MEASURES])


def over_frames(frames: np.ndarray, statistic: Callable[[np.ndarray], Any]) -> dict[str, Any]:
    """A statistic of each measure, over the frames that define it."""

    def of(name: str) -> float | None:
        values = frames[name][~np.isnan(frames[name])]
        return round(float(statistic(values)), 4) if len(values) else None

    by_class = {
        measure: {name: value for name in CLASSES if (value := of(f"{measure}.{name}")) is not None}
        for measure in CLASS_MEASURES
    }
    return {**by_class, **{measure: of(measure) for measure in FRAME_MEASURES}}


def by_dilation(
    frames: np.ndarray, dilations: list[float | None], bins: int
) -> list[dict[str, Any]]:
    """Mean IoU in equal-width bins that span the frames' dilations. Empty bins are left out."""
    known = np.flatnonzero([bool(ratio) for ratio in dilations])
    spans, places = binned([dilations[row] or 0 for row in known], bins)
    table = []
    for number, (low, high) in enumerate(spans):
        if len(inside := frames[known[places == number]]):
            iou = over_frames(inside, np.mean)["iou"]
            span = np.round([(low + high) / 2, low, high], 3).tolist()
            row = (*span, len(inside), iou.get("iris"), iou.get("pupil"))
            table.append(dict(zip(BIN_COLUMNS, row, strict=True)))
    return table


def by_group(frames: np.ndarray, groups: dict[str, np.ndarray]) -> dict[str, Any]:
    """Each group's number of frames and mean IoUs."""
    return {
        name: {"frames": len(rows), **over_frames(frames[rows], np.mean)["iou"]}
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
