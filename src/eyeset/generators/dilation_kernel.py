"""The pixel loop of pupil dilation."""

from typing import Any

import numpy as np
from numba import njit, uint64

from eyeset.eye.geometry import Circle, ring_depth
from eyeset.eye.regions import PUPIL

HIDDEN = 255  # in place of the label of a pixel that shows neither iris nor pupil


_TURN = 0.03  # radians between tries, in the search for visible tissue
_FAST = {"nogil": True, "fastmath": True, "error_model": "numpy"}
_ONE, _STEPS = np.float32(1), np.float32(256)  # positions are kept to 1/256 of a pixel

_ring_depth = njit(forceinline=True, **_FAST)(ring_depth)


@njit(cache=True, **_FAST)
def warp(
    image: np.ndarray,
    labels: np.ndarray,
    old: Circle,
    new: Circle,
    iris: Circle,
    bilinear: bool,
    channels: tuple[int, ...],
) -> tuple[np.ndarray, np.ndarray]:
    """Copies with the pupil's edge moved from `old` to `new`. Hidden pixels are never touched.

    The border of `labels` must be hidden. Circles are float32. `channels` is (0,) or (0, 1, 2):
    as a tuple, it lets each case compile to straight-line code.
    """
    height, width = labels.shape
    image_out, labels_out = image.copy(), labels.copy()
    # Flat arrays and unsigned offsets spare each read its check for a negative index.
    pixels, pixels_out = image.ravel(), image_out.ravel()
    tags, tags_out = labels.ravel(), labels_out.ravel()
    step, below, depth = uint64(1), uint64(width), uint64(len(channels))
    xs, ys = np.empty(width, np.int32), np.empty(width, np.int32)
    for y in range(height):
        half = np.sqrt(max(iris.r**2 - (y - iris.y) ** 2, 0))
        first, last = max(int(iris.x - half) + 1, 0), min(int(np.ceil(iris.x + half)), width)
        for n in range(last - first):  # by itself, this loop vectorises
            cx, cy, dx, dy = _source(np.float32(first + n), np.float32(y), old, new, iris)
            xs[n], ys[n] = _fixed(cx + dx, width), _fixed(cy + dy, height)

        for n in range(last - first):
            at = uint64(y * width + first + n)
            if tags[at] == HIDDEN:
                continue
            sx, sy = xs[uint64(n)], ys[uint64(n)]
            fx, fy, a = sx & 255, sy & 255, uint64((sy >> 8) * width + (sx >> 8))
            b, c, d, label = a + step, a + below, a + below + step, tags[a]
            plain = label != HIDDEN and label == tags[b] == tags[c] == tags[d]
            if not (bilinear and plain):
                nearest = a + uint64(fx >> 7) + uint64(fy >> 7) * below
                if tags[nearest] == HIDDEN:
                    nearest = uint64(_stand_in(labels, first + n, y, old, new, iris))
                if not bilinear or max(label, tags[b], tags[c], tags[d]) == HIDDEN:
                    tags_out[at] = tags[nearest]
                    for k in range(len(channels)):
                        pixels_out[at * depth + uint64(k)] = pixels[nearest * depth + uint64(k)]
                    continue
                # Labels blend too, so that an enlarged pupil's edge is not a staircase.
                low, high = (
                    min(label, tags[b], tags[c], tags[d]),
                    max(label, tags[b], tags[c], tags[d]),
                )
                votes = _blend(
                    tags[a] == high, tags[b] == high, tags[c] == high, tags[d] == high, fx, fy
                )
                label = high if votes else low
            tags_out[at] = label
            for k in range(len(channels)):
                plane = uint64(k)
                pixels_out[at * depth + plane] = _blend(
                    pixels[a * depth + plane],
                    pixels[b * depth + plane],
                    pixels[c * depth + plane],
                    pixels[d * depth + plane],
                    fx,
                    fy,
                )
    return image_out, labels_out


@njit(forceinline=True, **_FAST)
def _source(
    x: np.float32, y: np.float32, old: Circle, new: Circle, iris: Circle
) -> tuple[Any, Any, Any, Any]:
    """The centre of the source's ring at this pixel's depth, and the arm from it to the point.

    A pixel keeps its angle and its depth on the rubber sheet; the pupil just scales.
    """
    depth = max(_ring_depth(x, y, new, iris), np.float32(0))
    scale = (old.r + depth * (iris.r - old.r)) / (new.r + depth * (iris.r - new.r))
    return (
        old.x + depth * (iris.x - old.x),
        old.y + depth * (iris.y - old.y),
        scale * (x - new.x - depth * (iris.x - new.x)),
        scale * (y - new.y - depth * (iris.y - new.y)),
    )


@njit(forceinline=True, **_FAST)
def _fixed(position: np.float32, side: int) -> np.int32:
    """In 256ths of a pixel, and far enough inside for its next neighbour to exist."""
    limit = np.float32(side - 1) * _STEPS - _ONE
    return np.int32(min(max(position * _STEPS, np.float32(0)), limit))


@njit(forceinline=True, **_FAST)
def _blend(a: int, b: int, c: int, d: int, fx: int, fy: int) -> np.int64:
    top = np.int64(a) * (256 - fx) + np.int64(b) * fx
    bottom = np.int64(c) * (256 - fx) + np.int64(d) * fx
    return (top * (256 - fy) + bottom * fy + 32768) >> 16


@njit(**_FAST)
def _stand_in(labels: np.ndarray, x: int, y: int, old: Circle, new: Circle, iris: Circle) -> int:
    """For tissue under a lid: tissue at the same depth, mirrored at the lid's edge."""
    cx, cy, dx, dy = _source(np.float32(x), np.float32(y), old, new, iris)
    centre, arm, turn = complex(cx, cy), complex(dx, dy), 1 + 0j
    # A pupil that is no true circle reaches into the iris's depths.
    barred = PUPIL if _ring_depth(np.float32(x), np.float32(y), new, iris) > 0 else HIDDEN
    step = complex(np.cos(_TURN), np.sin(_TURN))
    for _ in range(int(np.pi / _TURN)):
        turn *= step
        for way in (turn, turn.conjugate()):
            edge = _seen(labels, centre + arm * way, barred)
            if edge:
                beyond = _seen(labels, centre + arm * way * way, barred)
                return beyond if beyond else edge
    return y * labels.shape[1] + x


@njit(forceinline=True, **_FAST)
def _seen(labels: np.ndarray, point: complex, barred: int) -> int:
    """The offset of the pixel at `point`, or 0 if it is hidden or has the `barred` label."""
    height, width = labels.shape
    x, y = int(point.real + 0.5), int(point.imag + 0.5)
    label = labels[y, x] if 0 <= x < width and 0 <= y < height else HIDDEN
    return 0 if label == HIDDEN or label == barred else y * width + x  # noqa: SIM109
