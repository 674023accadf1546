"""The same eye at another pupil size (Benalcazar et al.)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import cv2
import numpy as np
import pyarrow as pa
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.schema import TRAINING
from eyeset.errors import EyesetError, counted
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, PUPIL, possible_labels
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Transform
from eyeset.steps.step import Ascending, Seed

Interpolation = Literal["bilinear", "nearest"]
Ratio = Annotated[float, Field(ge=0.05, le=0.95)]


def dilate(sample: Sample, ratio: float, interpolation: Interpolation = "bilinear") -> Sample:
    """The same eye with its pupil at `ratio` of the iris radius.

    Image, mask and circles change together. Whatever the mask shows as lid stays as it is.
    """
    ring = sample.geometry.ring()
    if ring is None:
        raise EyesetError(f"{sample.id} cannot be dilated: it has no pupil inside a known iris.")
    if not 0 < ratio < 1:
        raise EyesetError(f"The ratio must lie between 0 and 1, not {ratio}.")
    old, iris = ring
    new = _resized_pupil(old, iris, float(ratio))

    image = sample.raw.copy()
    mask = np.zeros(image.shape[:2], np.uint8) if sample.mask is None else sample.mask.copy()
    if new != old:
        _warp_in_place(image, mask, sample.regions, (old, new, iris), interpolation)
    return sample.child(
        f"dilated-{ratio:.4f}",
        "augmented",
        picture=Picture(image),
        labels=sample.labels and Picture(mask),
        geometry=Geometry(new, iris),
    )


def _warp_in_place(
    image: np.ndarray,
    mask: np.ndarray,
    regions: tuple[str, ...],
    circles: tuple[Circle, Circle, Circle],
    interpolation: Interpolation,
) -> None:
    from eyeset.generators.dilation_kernel import HIDDEN, warp

    iris = circles[-1]
    left, top = max(int(iris.x - iris.r) - 1, 0), max(int(iris.y - iris.r) - 1, 0)
    box = np.s_[top : max(int(iris.y + iris.r) + 3, 0), left : max(int(iris.x + iris.r) + 3, 0)]
    if not mask[box].size:
        return
    in_box = np.array(circles) - (left, top, 0)
    hidden = (~_visible(mask[box], regions, Circle(*in_box[0]))).view(np.uint8) * np.uint8(HIDDEN)
    pixels, labels = (
        cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(HIDDEN,))
        for plane in (image[box], mask[box] | hidden)
    )
    old, new, iris = map(Circle._make, (in_box + np.array([1, 1, 0])).astype(np.float32))
    channels = (0,) if image.ndim == 2 else (0, 1, 2)
    pixels, labels = warp(pixels, labels, old, new, iris, interpolation == "bilinear", channels)
    image[box] = pixels[1:-1, 1:-1]
    mask[box] = (mask[box] & hidden) | (labels[1:-1, 1:-1] & ~hidden)


def _resized_pupil(pupil: Circle, iris: Circle, ratio: float) -> Circle:
    """It keeps its centre, unless it would come too near the limbus."""
    radius = ratio * iris.r
    if abs(radius - pupil.r) < 1e-9:
        return pupil
    offset = float(np.hypot(pupil.x - iris.x, pupil.y - iris.y))
    room = max(0.5, offset / (iris.r - pupil.r)) * (iris.r - radius)
    if offset <= room:
        return pupil._replace(r=radius)
    kept = room / offset
    return Circle(iris.x + kept * (pupil.x - iris.x), iris.y + kept * (pupil.y - iris.y), radius)


def _visible(mask: np.ndarray, regions: tuple[str, ...], pupil: Circle) -> np.ndarray:
    """The pixels that show iris or pupil, as far as the mask can tell."""
    if "iris" in regions and "pupil" in regions:
        return mask >= IRIS
    possible = possible_labels(mask, regions)
    near_pupil = np.zeros_like(mask)
    cv2.circle(near_pupil, (round(pupil.x), round(pupil.y)), round(1.2 * pupil.r + 2), (1,), -1)
    return ((possible >> IRIS) & 1 | (possible >> PUPIL) & near_pupil).astype(bool)


class Dilate(Transform):
    """Add copies of each training eye at other pupil sizes.

    Rows in `train` or in no split are copied, if they have a pupil. Every row is kept.
    """

    use = "dilate"

    copies: int = Field(4, ge=1, le=1000, description="Copies of each eye.")
    ratio: Annotated[tuple[Ratio, Ratio], Ascending] = Field(
        (0.2, 0.7), description="Range of pupil radius over iris radius."
    )
    interpolation: Interpolation = Field("bilinear", description="The paper's is nearest.")
    seed: Seed = 0

    def check(self, dataset: Dataset) -> None:
        training = dataset.holding(self.use, "eyes", "masks").in_splits(*TRAINING)
        if not any(training.column("dilation")):
            raise EyesetError(
                f"dilate needs pupils and irises, from masks or a table of circles, and no "
                f"training row of {dataset.path} has both. Ingest it with --masks or --metadata."
            )
        if any(name.endswith(f"~dilated-{self.seed}-1") for name in training.column("id")):
            raise EyesetError(
                f"{dataset.path} already has the copies of seed {self.seed}. Give another `seed`."
            )

    def apply(self, sample: Sample, rng: np.random.Generator) -> Iterator[Sample]:
        yield sample
        if sample.split in TRAINING and sample.origin != "augmented" and sample.geometry.ring():
            for copy, ratio in enumerate(rng.uniform(*self.ratio, self.copies), 1):
                dilated = dilate(sample, ratio, self.interpolation)
                yield replace(dilated, id=f"{sample.id}~dilated-{self.seed}-{copy}")

    def remark(self, index: pa.Table) -> str:
        rows = index.select(["id", "split", "origin", "parent", "regions"]).to_pylist()
        parents = {row["parent"] for row in rows}
        eligible = [r for r in rows if r["split"] in TRAINING and r["origin"] != "augmented"]
        copied = [row for row in eligible if row["id"] in parents]
        text = f"Dilated {counted(len(copied), 'row')}."
        if skipped := len(eligible) - len(copied):
            text += f" {skipped:,} had no pupil inside an iris, and got no copies."
        if blind := sum("iris" not in row["regions"] for row in copied):
            text += f" {blind:,} had no iris mask to show their lids, which moved with the iris."
        return text
