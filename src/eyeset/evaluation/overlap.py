"""How well a predicted mask agrees with a true one."""

from collections.abc import Collection

import numpy as np

from eyeset.eye.regions import IRIS, LABELS, NONE, PUPIL, SCLERA, possible_labels

Scores = dict[str, float]

CLASSES = ("background", *LABELS, "iris_with_pupil")
CLASS_MEASURES = ("iou", "precision", "recall", "f1")
FRAME_MEASURES = ("miou", "fwiou", "pixel_accuracy", "mean_pixel_accuracy")


def confusion(truth: np.ndarray, predicted: np.ndarray, regions: Collection[str]) -> np.ndarray:
    """Pixel counts, true labels down and predicted across, in terms of `regions` alone."""
    if "pupil" not in regions and "iris" in regions:
        # A hole in the iris is a pupil that nobody drew, and either answer is right there.
        hole = (possible_labels(truth, regions) >> PUPIL & 1).view(bool) & (truth == NONE)
        counted = ~(truth == PUPIL) & ~(hole & (predicted == PUPIL))
        truth, predicted = truth[counted], predicted[counted]
    counts = np.bincount((4 * truth + predicted).ravel(), minlength=16).reshape(4, 4)

    sclera = SCLERA if "sclera" in regions else NONE
    iris = IRIS if "iris" in regions else NONE
    merge = np.eye(4, dtype=np.int64)[[NONE, sclera, iris, PUPIL if "pupil" in regions else iris]]
    return merge.T @ counts @ merge


def scores(counts: np.ndarray, regions: Collection[str]) -> Scores:
    """Every measure that these counts define. A class that neither side has is left out."""
    members = {"background": [NONE], **{name: [LABELS[name]] for name in regions}}
    if "iris" in regions:
        members["iris_with_pupil"] = [IRIS, PUPIL]
    found: Scores = {}
    for name, labels in members.items():
        hits = counts[np.ix_(labels, labels)].sum()
        true, claimed = counts[labels].sum(), counts[:, labels].sum()
        if true + claimed:
            found[f"iou.{name}"] = hits / (true + claimed - hits)
            found[f"precision.{name}"] = hits / claimed if claimed else 0.0
            found[f"f1.{name}"] = 2 * hits / (true + claimed)
        if true:
            found[f"recall.{name}"] = hits / true

    hits, true = counts.diagonal(), counts.sum(axis=1)
    union = true + counts.sum(axis=0) - hits
    iou = hits / np.maximum(union, 1)
    found["miou"] = iou[union > 0].mean()
    found["fwiou"] = (true * iou).sum() / true.sum()
    found["pixel_accuracy"] = hits.sum() / true.sum()
    found["mean_pixel_accuracy"] = (hits[true > 0] / true[true > 0]).mean()
    return {name: float(value) for name, value in found.items()}
