"""Random changes of viewpoint and light."""

import math
from dataclasses import replace

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, NONE, SCLERA
from eyeset.eye.views import View, close_view, view_size, whole_view
from eyeset.networks.design import Design
from eyeset.steps.frames import Frame

_GREYS = np.linspace(0, 1, 256, dtype=np.float32)
_CLOSE_SHARE = 0.55


def steady(frame: Frame, design: Design) -> Frame:
    """A frame as the segmenter's last look would see it."""
    image, possible = frame
    view = _close(possible, design.size) or _whole(possible, design.size)
    return design.coloured(view.of(image)), view.of_labels(possible)


def augmented(frame: Frame, design: Design, rng: np.random.Generator) -> Frame:
    """One of the two kinds of view that the segmenter takes, shaken and relit."""
    image, possible = frame
    close = _close(possible, design.size) if rng.random() < _CLOSE_SHARE else None
    view, shake = (close, 0.8) if close else (_whole(possible, design.size), 1)
    # Shaken hard even when close, or a wrong first guess at the scale would confirm itself.
    step = view.step * math.exp(shake * rng.uniform(-0.5, 0.5))
    x, y = view.centre + shake * step * rng.uniform(-0.13, 0.13, 2) * view.size
    view = View(
        view.size,
        (x, y),
        step,
        view.roll + rng.normal(0, 2 if rng.random() < 0.04 else 0.2),
        mirrored=rng.random() < 0.5,
        stretch=math.exp(rng.normal(0, 0.07)),
    )
    return design.coloured(_relit(view.of(image), rng)), view.of_labels(possible)


def _whole(possible: np.ndarray, width: int) -> View:
    return replace(whole_view(possible.shape[::-1], width), size=view_size(width))


def _close(possible: np.ndarray, width: int) -> View | None:
    iris = possible & (1 << NONE | 1 << SCLERA) == 0
    if not (possible[iris] & 1 << IRIS).any():
        return None
    return close_view(possible & 1 << NONE == 0, iris, width)


def _relit(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    height, width = image.shape[:2]
    tone_curve = 255 * _GREYS ** np.float32(np.exp(rng.normal(0, 0.3)))
    pixels: np.ndarray = np.atleast_3d(cv2.LUT(image, tone_curve))
    pixels *= np.exp(rng.normal(0, 0.12, pixels.shape[2])).astype(np.float32)
    shade = np.exp(rng.normal(0, 0.2 * rng.random(), (3, 4))).astype(np.float32)
    pixels *= cv2.resize(shade, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
    if rng.random() < 0.2:
        pixels = np.atleast_3d(cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 1.3)))
    grain = rng.random((height, width, 1), np.float32) - 0.5
    pixels += grain * np.float32(0.2 * rng.random() ** 2 * pixels[::4, ::4].std())
    return pixels.reshape(image.shape)
