"""A trained network at work: it finds the eye in the whole frame, then looks again closely."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
import torch

from eyeset.datasets.manifest import Manifest
from eyeset.eye.chances import irises, label_map, overlap
from eyeset.eye.geometry import Geometry, fit_geometry
from eyeset.eye.views import Pyramid, View, close_view, whole_view
from eyeset.networks.architectures import Network, nested
from eyeset.networks.design import SHIPPED, Design
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.tensors import (
    WEIGHTS,
    batch_of,
    channels_last,
    load_weights,
    one_thread,
    without_norms,
)

_PLAUSIBLE = 0.5  # confidence at which the search for another eye ends
_CLOSER = 0.88  # a first guess at an iris tends to take in the shadow about it
_FINEST = 0.07  # a close view any finer is of a speck, a pixel or two of the whole one
_FEATHER = 8  # pixels over which a close view gives way to the wider one


@dataclass(frozen=True)
class Segmentation:
    mask: np.ndarray
    confidence: float  # 0 to 1: how firmly its views agree on the iris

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
            step = _CLOSER * inner.step * self.view.step
            yield View(inner.size, (x, y), step, inner.roll + self.view.roll)


class Segmenter:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, network: Network, design: Design) -> None:
        self.design, self._device = design, best_device()
        self._network = without_norms(network.to(self._device).eval())
        channels_last(self._network)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Each machine chooses its own device."""
        vars(self).update(state, _device=best_device())
        self._network.to(self._device)

    def __getstate__(self) -> dict[str, Any]:
        return {"design": self.design, "_network": copy.deepcopy(self._network).cpu()}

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
        pyramid, best = Pyramid(image), None
        for look in self._search(pyramid):
            best = look if best is None or look.confidence > best.confidence else best
            if best.confidence >= _PLAUSIBLE:
                break
        assert best is not None
        mask = label_map(best.chances, best.view.matrix, pyramid.frame)
        return Segmentation(mask, round(best.confidence, 4))

    def _search(self, image: Pyramid) -> Iterator[_Look]:
        """Eyes, from the cheapest to find."""
        usual, finer = (whole_view(image.frame, n * self.design.size) for n in (1, 2))
        with_margin = replace(usual, step=1.4 * usual.step)  # for an eye that the frame cuts
        for view in (usual, with_margin, finer):
            whole = _Look(view, self._chances(image.show(view))[0])
            if "iris" not in self.design.regions:  # nothing gives a close view its scale
                opening = whole.chances[..., 0]
                yield whole._replace(confidence=overlap(opening, opening))
                return
            yield whole
            for close in islice(whole.close_views(self.design.size), 2):
                if close.step < _FINEST * view.step:
                    continue
                look = self._look_closely(image, close, whole)
                better = next(look.close_views(self.design.size), None)
                if better and _differ(close, better):
                    look = self._look_closely(image, better, look)
                yield _weighed(look, whole)

    def _look_closely(self, image: Pyramid, close: View, earlier: _Look) -> _Look:
        shown = image.show(close)
        one, mirrored = self._chances(shown, cv2.flip(shown, 1))
        other = cv2.flip(mirrored, 1)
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

    def _chances(self, *images: np.ndarray) -> np.ndarray:
        batch = batch_of([self.design.coloured(image) for image in images]).to(self._device)
        with one_thread(), torch.inference_mode():
            with mixed_precision(self._device):
                logits = self._network(batch)
            return nested(logits.softmax(1)).permute(0, 2, 3, 1).contiguous().cpu().numpy()


def _weighed(close: _Look, whole: _Look) -> _Look:
    """A close look, checked against the whole one.

    Close views always held an iris in training, so they see one in any dark spot. The whole
    look knows better whether there is an eye, and counts towards its outline unless too coarse.
    """
    wider, iris = whole.seen_from(close.view), close.chances[..., 1] > 0.5
    presence = float(np.quantile(wider[iris, 1], 0.75)) if iris.any() else 0
    share = min(0.8 * close.view.step / whole.view.step, 0.45)
    chances = cv2.addWeighted(close.chances, 1 - share, wider, share, 0)
    return _Look(close.view, chances, close.confidence * presence)


def _differ(one: View, other: View) -> bool:
    """Whether they are far enough apart in scale to be worth another look."""
    return abs(math.log(one.step / other.step)) > 0.2
