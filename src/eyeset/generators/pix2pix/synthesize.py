"""The `synthesize` step."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pyarrow as pa

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.people import People
from eyeset.datasets.schema import TRAINING
from eyeset.errors import EyesetError
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture, resize, resize_labels
from eyeset.eye.regions import LABELS, NONE, in_order, possible_labels
from eyeset.eye.sample import Sample
from eyeset.generators.pix2pix.condition import condition
from eyeset.generators.pix2pix.fit import iris_share
from eyeset.steps.kinds import Generate
from eyeset.steps.parallel import parallel_map, progress
from eyeset.steps.seeding import stable_hash
from eyeset.steps.step import Outcome, Seed

_BATCH = 16


class Synthesize(Generate):
    """Turn a dataset's masks into images, with a fitted pix2pix.

    The images have the size and colour of the generator's source. They show nobody, so the
    rows have no subject; they go to `train`, unless their mask was in another split.
    """

    use = "synthesize"
    needs = "pix2pix"

    seed: Seed = 0

    def build(self, folder: Path) -> Outcome:
        model, dataset = self.generator(), Dataset(self.dataset)
        masks = dataset.holding(self.use, "masks", "eyes").labelled(self.use)
        if not {*model.details["regions"]} & {*dataset.manifest.counts["regions"]}:
            raise EyesetError(
                f"{self.model} was fitted on masks of the {', '.join(model.details['regions'])}, "
                f"and {self.dataset} labels none of them."
            )
        outcome = self.store(folder, self._samples(masks, model))
        if unmasked := len(dataset) - len(masks):
            outcome = replace(outcome, text=f"{outcome.text} {unmasked:,} rows had no mask to use.")
        return replace(outcome, fitted_on=People.of(masks.in_splits(*TRAINING).table))

    def remark(self, index: pa.Table) -> str:
        recipe = self.generator().recipe
        return f"Drawn by a {recipe['size']} px network that had {recipe['steps']:,} steps."

    def _samples(self, masks: Dataset, model: Manifest) -> Iterator[Sample]:
        import torch

        from eyeset.networks.pix2pix import Generator
        from eyeset.networks.tensors import WEIGHTS, batch_of, load_weights, seeded

        side, frame = model.recipe["size"], tuple(model.details["frame"])
        generator = Generator(side, model.recipe["width"], model.details["channels"])
        load_weights(generator, model.verified(self.model, WEIGHTS))
        share = iris_share(masks)

        def plan(position: int) -> tuple[Sample, np.ndarray]:
            sample = in_source_terms(masks[position], model.details, share)
            assert sample.mask is not None
            small = resize_labels(sample.mask, (side, side))
            return sample, condition(possible_labels(small, sample.regions))

        def develop(planned: tuple[Sample, np.ndarray]) -> Sample:
            sample, small = planned
            pixels = np.clip(255 * resize(small, frame) + 0.5, 0, 255).astype(np.uint8)
            picture = Picture(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
            return replace(sample, picture=picture).packed()

        for start in progress(range(0, len(masks), _BATCH), self.use):
            positions = range(start, min(start + _BATCH, len(masks)))
            samples, conditions = zip(*parallel_map(plan, positions, ""), strict=True)
            # The network stays in training mode: dropout is its only source of variety.
            with seeded(stable_hash(self.use, self.seed, start)), torch.inference_mode():
                images = generator(batch_of(conditions)).permute(0, 2, 3, 1).numpy()
            yield from parallel_map(develop, list(zip(samples, images, strict=True)), "")


def in_source_terms(sample: Sample, source: dict[str, Any], share: float | None) -> Sample:
    """A generated row for `sample`'s mask, in the frame and regions of the generator's source.

    Another frame is reached by one scale and a shift, so that circles stay circles. The scale
    gives irises their size in the source; `share` is their usual share of this set's width.
    """
    assert sample.mask is not None
    mask, frame, scale, shift = sample.mask, np.array(source["frame"]), 1.0, np.zeros(2)
    if sample.size != tuple(frame):
        zoom = source["iris_share"] / share if source["iris_share"] and share else 1.0
        scale = zoom * frame[0] / sample.size[0]
        anchor = np.array((sample.geometry.iris or np.divide(sample.size, 2))[:2])
        shift = anchor / sample.size * frame - scale * anchor
        move = np.column_stack([scale * np.eye(2), shift])
        mask = cv2.warpAffine(mask, move, source["frame"], flags=cv2.INTER_NEAREST)

    regions = in_order({*sample.regions} & {*source["regions"]})
    outer = [LABELS[region] if region in regions else NONE for region in ("sclera", "iris")]
    relabel = np.array([NONE, *outer, source["pupil_label"]], np.uint8)

    def moved(region: str, circle: Circle | None) -> Circle | None:
        if circle is None or region not in regions:
            return None
        return Circle(*(scale * np.array(circle) + [*shift, 0]).round(3).tolist())

    return Sample(
        id=f"{sample.id}~generated",
        picture=sample.picture,
        labels=Picture(relabel.take(mask)),
        regions=regions,
        geometry=Geometry(
            moved("pupil", sample.geometry.pupil), moved("iris", sample.geometry.iris)
        ),
        geometry_source=sample.geometry_source,
        split=sample.split or "train",
        origin="generated",
        label_source=sample.label_source,
        parent=sample.id,
        extra=sample.extra if sample.origin == "generated" else {},
    )
