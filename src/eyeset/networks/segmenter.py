"""A trained network at work: it finds the eye in the whole frame, then looks again closely."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np
import torch

from eyeset.datasets.manifest import Manifest
from eyeset.eye.chances import irises, label_map, overlap
from eyeset.eye.geometry import Geometry, fit_geometry
from eyeset.eye.picture import resize
from eyeset.eye.views import View, close_view, scaling, whole_view
from eyeset.networks.architectures import Network, nested
from eyeset.networks.design import SHIPPED, Design
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.tensors import WEIGHTS, batch_of, channels_last, load_weights

_SURE = 0.8  # confidence at which another look would add nothing
_PLAUSIBLE = 0.6  # and at which the search for another eye ends
_FEATHER = 8  # pixels over which a close view gives way to the wider one


@dataclass(frozen=True)
class Segmentation:
    mask: np.ndarray
    confidence: float  # 0 to 1: how firmly a close view and its mirror image agree on the iris

    @cached_property
    def geometry(self) -> Geometry:
        return fit_geometry(self.mask)


class _Look(NamedTuple):
    view: View
    chances: np.ndarray  # nested
    confidence: float = 0

    def seen_from(self, view: View) -> np.ndarray:
        """Its chances in another view's pixels, and none beyond its own."""
        matrix = (np.linalg.inv(self.view.matrix) @ view.matrix)[:2]
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        return cv2.warpAffine(self.chances, matrix, view.size, flags=flags)

    def close_views(self, width: int) -> Iterator[View]:
        """One for each thing here that may be an iris, the likeliest first."""
        for opening, iris in irises(self.chances):
            inner = close_view(opening, iris, width)
            x, y, _ = self.view.matrix @ (*inner.centre, 1)
            yield View(inner.size, (x, y), inner.step * self.view.step, inner.roll + self.view.roll)


class Segmenter:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, network: Network, design: Design) -> None:
        self.design, self._device, self._threads = design, best_device(), torch.get_num_threads()
        self._network = network.to(self._device).eval()
        channels_last(network)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """A model from `eyeset train`."""
        manifest = Manifest.read(folder, "model")
        design = Design.model_validate(manifest.details)
        with torch.random.fork_rng(devices=[]):
            network = Network(design)
        load_weights(network, manifest.verified(folder, WEIGHTS))
        return cls(network, design)

    @classmethod
    def shipped(cls) -> Self:
        return cls.load(SHIPPED)

    def segment(self, image: np.ndarray) -> Segmentation:
        """The most evident eye in an upright uint8 image, HxW or HxWx3, of any size."""
        frame = (image.shape[1], image.shape[0])
        while max(image.shape) >= 8 * self.design.size and min(image.shape[:2]) > 1:
            image = resize(image, (image.shape[1] // 2, image.shape[0] // 2))
        best = None
        for look in self._search(image):
            best = look if best is None or look.confidence > best.confidence else best
            if best.confidence >= _PLAUSIBLE:
                break
        assert best is not None
        to_frame = scaling(np.divide(frame, image.shape[1::-1])) @ best.view.matrix
        return Segmentation(label_map(best.chances, to_frame, frame), round(best.confidence, 4))

    def _search(self, image: np.ndarray) -> Iterator[_Look]:
        """Eyes, from the cheapest to find. The second sweep is for one too small for the first."""
        for width in (self.design.size, 2 * self.design.size):
            (whole,) = self._look(image, [whole_view(image.shape[1::-1], width)])
            if "iris" not in self.design.regions:  # nothing gives a close view its scale
                opening = whole.chances[..., 0]
                yield whole._replace(confidence=overlap(opening, opening))
                return
            yield whole
            for close in islice(whole.close_views(self.design.size), 2):
                look = self._look_closely(image, close, whole)
                better = next(look.close_views(self.design.size), None)
                if better and (look.confidence < _SURE or _differ(close, better)):
                    look = self._look_closely(image, better, look)
                yield look

    def _look_closely(self, image: np.ndarray, close: View, earlier: _Look) -> _Look:
        plain, mirrored = self._look(image, [close, close.mirror()])
        one, other = plain.chances, mirrored.chances[:, ::-1]
        # The sclera of an eye that looks aside can run past the close view.
        width, height = close.size
        canvas = replace(close, size=(2 * width, height + 2 * _FEATHER))
        chances = earlier.seen_from(canvas)
        chances[..., 0] -= chances[..., 1]
        chances[..., 1:] = 0
        middle = chances[_FEATHER:-_FEATHER, width // 2 : -width // 2]
        x, y = (np.minimum(at, at[::-1]) for at in (np.arange(width), np.arange(height)))
        weight = np.minimum(np.minimum(x, y[:, None]) / _FEATHER, 1).astype(np.float32)
        middle += weight[..., None] * ((one + other) / 2 - middle)
        return _Look(canvas, chances, overlap(one[..., 1], other[..., 1]))

    def _look(self, image: np.ndarray, views: Sequence[View]) -> list[_Look]:
        torch.set_num_threads(1)  # images are worked on side by side, which scales better
        try:
            images = batch_of([self.design.coloured(view.of(image)) for view in views])
            with torch.inference_mode(), mixed_precision(self._device):
                chances = nested(self._network(images.to(self._device)).softmax(1))
                arrays = chances.permute(0, 2, 3, 1).cpu().numpy()
        finally:
            torch.set_num_threads(self._threads)
        return [_Look(view, array) for view, array in zip(views, arrays, strict=True)]


def _differ(one: View, other: View) -> bool:
    """Whether they are further apart in scale than the network was shaken in training."""
    return abs(math.log(one.step / other.step)) > 0.2
