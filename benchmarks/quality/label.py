"""How well `eyeset label` labels a dataset that already has masks or circles.

    python -m benchmarks.quality.label DS [--model M]

Its masks and circles are taken away, the command is run, and the two are compared.
A frame in which no eye is found scores 0.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import eyeset
from benchmarks.making import stored, unlabelled
from eyeset.evaluation.overlap import confusion, scores
from eyeset.evaluation.tabulation import over_frames, tabulated


def report_masks(truth, made):
    frames, confidence = [], []
    for true, found in zip(truth, made, strict=True):
        if true.mask is not None:
            mask = found.mask if found.labels else np.zeros_like(true.mask)
            frames.append(scores(confusion(true.mask, mask, true.regions), true.regions))
            confidence.append(found.extra["label_confidence"])
    if frames:
        means = over_frames(tabulated(frames), np.mean)["iou"]
        print(f"IoU, mean over {len(frames):,} frames: {means}")
        ious = np.array([frame.get("iou.iris_with_pupil", np.nan) for frame in frames])
        for low, high in ((0, 0.01), (0.01, 0.7), (0.7, 0.85), (0.85, 1)):
            inside = ious[(np.array(confidence) >= low) & (np.array(confidence) < high)]
            if np.isfinite(inside).any():
                print(f"  confidence {low} to {high}: {len(inside)}, IoU {np.nanmean(inside):.3f}")


def report_circles(truth, made):
    given = truth.index.geometry_source.isin(["provided", "exact"])
    if given.any():
        columns = [f"{circle}_{part}" for circle in ("pupil", "iris") for part in "xyr"]
        misses = 100 * (made.index[columns] - truth.index[columns]).div(truth.index.iris_r, axis=0)
        for circle in ("pupil", "iris"):
            misses[f"{circle}_centre"] = np.hypot(misses[f"{circle}_x"], misses[f"{circle}_y"])
        table = misses[given][["pupil_centre", "pupil_r", "iris_centre", "iris_r"]].abs()
        print("Circles' errors, in percent of the iris radius:")
        print(table.agg(["count", "mean", "max"]).round(1))
        print(f"All four within 3%: {(table <= 3).all(axis=1).sum()} of {len(table)}")


@click.command(help=__doc__)
@click.argument("dataset", type=Path)
@click.option("--model", default="shipped")
def main(dataset, model):
    with TemporaryDirectory() as scratch:
        bare, out = Path(scratch, "bare"), Path(scratch, "out")
        truth = eyeset.open(dataset)
        stored(map(unlabelled, truth), bare)
        subprocess.run(["eyeset", "label", bare, "--model", model, "--out", out], check=True)
        made = eyeset.open(out)
        report_masks(truth, made)
        report_circles(truth, made)


if __name__ == "__main__":
    main()
