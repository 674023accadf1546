"""A pix2pix's networks: made, trained, and drawing eyes."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from eyeset.datasets.manifest import Manifest
from eyeset.eye.picture import resize, resize_labels
from eyeset.eye.sample import Sample
from eyeset.generators.arrays import kept
from eyeset.generators.pix2pix.condition import Layout
from eyeset.generators.pix2pix.glasses import group_of
from eyeset.generators.pix2pix.lessons import canvas_for
from eyeset.generators.pix2pix.look import Look, enlarged, lit
from eyeset.generators.pix2pix.recipe import Recipe
from eyeset.generators.pix2pix.texture import Texture, patterned
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.pix2pix import NOISE, Generator, Refiner
from eyeset.networks.tensors import WEIGHTS, batch_of, load_weights, one_thread, seeded

REFINER = "refiner"

_MOST_MIXED = 0.35  # share of a second eye's tones in a look


def networks_for(recipe: Recipe, channels: int, groups: Iterable[str]) -> nn.ModuleDict:
    """A generator for each group, and one refiner for all."""
    networks: dict[str, nn.Module] = {
        group: Generator(recipe.size, recipe.width, channels, recipe.guided) for group in groups
    }
    return nn.ModuleDict(
        networks | ({REFINER: Refiner(recipe.width, channels)} if recipe.guided else {})
    )


class Painter:
    """A fitted pix2pix. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        manifest = Manifest.read(folder)
        self._recipe, facts = Recipe.model_validate(manifest.recipe), manifest.details
        with seeded(0):
            self._networks = networks_for(self._recipe, facts["channels"], facts["glasses"])
        load_weights(self._networks, manifest.verified(folder, WEIGHTS))
        self._device = best_device()
        self._networks.to(self._device)
        self._looks, texture = kept(folder, "looks"), kept(folder, "texture")
        self._texture = Texture(**texture) if texture else None

    def paint(self, sample: Sample, rng: np.random.Generator) -> np.ndarray:
        """An image for a mask that is in the source's frame and terms."""
        group, square = group_of(sample), (self._recipe.size,) * 2
        layout = _layout(sample, square)
        if not self._recipe.guided:
            return _pixels(self._run(group, layout.condition(None, rng), rng), sample.size)

        look, canvas = self._look(group, rng), canvas_for(sample.size)
        spots = look.spots(sample)
        small = self._run(
            group, layout.condition(lit(look.painted(layout), spots, layout), rng), rng
        )
        layout = _layout(sample, canvas)
        guide = lit(enlarged(small, canvas), spots, layout)
        image = _pixels(self._run(REFINER, layout.condition(guide, rng), rng), sample.size)
        return patterned(image, sample, self._texture.draw(rng)) if self._texture else image

    def _look(self, group: str, rng: np.random.Generator) -> Look:
        tones, glints = (self._looks[f"{group} {part}"] for part in Look._fields)
        one, other = rng.integers(len(tones), size=2)
        mixed = tones[one] + rng.uniform(0, _MOST_MIXED) * (tones[other] - tones[one])
        return Look(mixed, glints[one] * (rng.choice([1, -1]), 1, 1))

    def _run(self, name: str, condition: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        setting = NOISE.set(torch.Generator(self._device).manual_seed(int(rng.integers(2**63))))
        try:
            with one_thread(), torch.inference_mode(), mixed_precision(self._device):
                image = self._networks[name](batch_of([condition]).to(self._device))
        finally:
            NOISE.reset(setting)
        return 255 * image[0].float().permute(1, 2, 0).squeeze(2).cpu().numpy()


def _layout(sample: Sample, size: tuple[int, int]) -> Layout:
    assert sample.mask is not None
    return Layout.of(resize_labels(sample.mask, size), sample.regions)


def _pixels(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.clip(resize(image, size) + 0.5, 0, 255).astype(np.uint8)
