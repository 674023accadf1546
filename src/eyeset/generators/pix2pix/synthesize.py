"""The `synthesize` step."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import Index
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.people import WHO, People
from eyeset.datasets.schema import TRAINING
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError
from eyeset.eye.picture import Picture
from eyeset.eye.sample import Sample
from eyeset.generators.arrays import kept
from eyeset.generators.pix2pix import glasses
from eyeset.generators.pix2pix.agreement import agreement
from eyeset.generators.pix2pix.framing import in_source_terms, iris_share
from eyeset.generators.pix2pix.likeness import Gallery, Likeness
from eyeset.steps.kinds import Generate
from eyeset.steps.once import Once
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Input, Outcome, Seed
from eyeset.steps.storing import write_made

if TYPE_CHECKING:
    from eyeset.generators.pix2pix.painter import Painter
    from eyeset.networks.segmenter import Segmenter

_DISAGREES, _COPIES = "disagrees with its mask", "copies a training image"


class Synthesize(Generate):
    """Turn a dataset's masks into images, with a fitted pix2pix.

    The images have the size and colour of the generator's source. They show nobody, so the
    rows have no subject; they go to `train`, unless their mask was in another split.
    An image that disagrees with its mask, or copies a training image, is rejected.
    """

    use = "synthesize"
    needs = "pix2pix"

    glasses: Literal["with", "without"] | None = Field(
        None, description="Draw only eyes with glasses, or without. By default, the source's mix."
    )
    min_agreement: float = Field(
        0.7, ge=0, le=1, description="Least iris IoU between an image's mask and the judge's."
    )
    judge: Annotated[Path | None, Input("model")] = Field(
        None, description="A segmenter from `eyeset train`, in place of the shipped one."
    )
    seed: Seed = 0

    def build(self, folder: Path) -> Outcome:
        model, dataset = self.generator(), Dataset(self.dataset, streamed=True)
        masks = dataset.holding(self.use, "masks", "eyes").labelled(self.use)
        if not {*model.details["regions"]} & {*dataset.manifest.counts["regions"]}:
            raise EyesetError(
                f"{self.model} was fitted on masks of the {', '.join(model.details['regions'])}, "
                f"and {self.dataset} labels none of them."
            )
        if self.glasses and self.glasses not in model.details["glasses"]:
            raise EyesetError(
                f"{self.model} saw no rows known to be {self.glasses} glasses. Fit it on a dataset "
                "whose `glasses` column says yes or no for such rows."
            )
        gallery = Gallery(**kept(self.model, "gallery"))
        make = self._maker(masks, model, gallery)
        index, rejections = write_made(folder, lambda at: [make(at)], range(len(masks)), self.use)
        faults = Counter(rejection.reason.partition(":")[0] for rejection in rejections)
        rejected = "; ".join(f"{fault}, {count:,}" for fault, count in faults.items())
        if not len(index):
            raise EyesetError(
                f"Every image was rejected ({rejected}). For disagreement, fit more steps, give a "
                "`judge` trained on the source, or lower `min_agreement`. For copies, fit on more "
                "images or for fewer steps."
            )

        outcome, obstacle = self.finish(folder, index, rejections), gallery.obstacle(len(masks))
        notes = [
            rejected and f"Rejected {len(rejections):,} ({rejected}).",
            len(dataset) > len(masks) and f"{len(dataset) - len(masks):,} rows had no mask to use.",
            obstacle and f"Irises were not searched for the source's people: {obstacle}.",
        ]
        return replace(
            outcome,
            text=" ".join([outcome.text, *(note for note in notes if note)]),
            details={**outcome.details, "irises_not_searched": obstacle},
            fitted_on=People.of(masks.in_splits(*TRAINING).select(*WHO)),
        )

    def remark(self, index: Index) -> str:
        judge = "The judge's" if self.judge else "The shipped model's"
        found = index["mask_agreement"].drop_null()
        if not found:
            return f"{judge} masks have no region in common with theirs, so none was judged."
        return f"{judge} masks agree with theirs at a mean IoU of {np.mean(found):.3f}."

    def _networks(self) -> tuple["Painter", "Segmenter"]:
        from eyeset.generators.pix2pix.painter import Painter
        from eyeset.networks.segmenter import Segmenter

        judge = Segmenter.load(self.judge) if self.judge else Segmenter.shipped()
        return Painter(self.model), judge

    def _maker(
        self, masks: Dataset, model: Manifest, gallery: Gallery
    ) -> Callable[[int], Sample | Rejection]:
        networks, share = Once(self._networks), iris_share(masks)
        search: dict[str, Any] = {}
        if not gallery.obstacle(len(masks)):
            threshold = gallery.threshold(len(masks))
            chance = round(float(np.mean(gallery.strangers < threshold)), 6)
            search = {
                "fitted_threshold": threshold,
                "fitted_chance": chance,
                "fitted_real": model.real,
            }

        def make(position: int) -> Sample | Rejection:
            painter, judge = networks()
            sample = in_source_terms(masks[position], model.details, share)
            rng = rng_for(self.use, self.seed, sample.id)
            sample = sample.noting(**self._glasses(model.details["glasses"], rng))
            sample = replace(sample, picture=Picture(painter.paint(sample, rng)))

            found = judge.segment(sample.image).mask
            agreed = agreement(sample, found, judge.design.regions, model.details["pupils_show"])
            if agreed is not None and agreed < self.min_agreement:
                return Rejection(
                    sample.id, f"{_DISAGREES}: IoU {agreed:.2f} is under {self.min_agreement}"
                )
            likeness = Likeness.of(sample)
            if gallery.is_copy(similarity := gallery.similarity(likeness)):
                return Rejection(sample.id, f"{_COPIES}: correlation {similarity:.2f}")
            searched = search and {"fitted_distance": gallery.distance(likeness), **search}
            return sample.noting(mask_agreement=agreed, source_similarity=similarity, **searched)

        return make

    def _glasses(self, rows: dict[str, int], rng: np.random.Generator) -> dict[str, bool]:
        drawn = rng.choice([*rows], p=np.divide([*rows.values()], sum(rows.values())))
        worn = glasses.GROUPS[self.glasses or drawn]
        return {} if worn is None else {glasses.COLUMN: worn}
