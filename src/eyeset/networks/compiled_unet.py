"""A trained U-Net's forward pass for the CPU, without torch. A test holds it to `Network`'s.

At a view's size, torch spends as long between convolutions as in them, and seconds on its import.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import uint64

from eyeset.eye.compiled import inlined, kernel
from eyeset.networks.convolution import LANES, convolved, packed
from eyeset.networks.design import RESIDUALS, Design, Weights

_LOGS = np.log(np.arange(256, dtype=np.float32) + 8)
_NORM_EPSILON = 1e-5
_POOL = 8
_ONE: Any = np.int64(1)  # a literal would have the convolution compiled a second time


class CompiledUNet:
    """From uint8 views to their nested chances. It holds no lock while it works."""

    def __init__(self, weights: Weights, design: Design) -> None:
        names = []
        for level, residuals in enumerate(RESIDUALS):
            names += [f"down.{level}.0", *(f"down.{level}.{n + 1}.body" for n in range(residuals))]
        for level in range(len(RESIDUALS) - 1):
            names += [f"narrow.{level}", f"up.{level}"]
        layers, inputs = [], design.channels + 1
        for name in (*names, "head"):
            layers.append(packed(*_folded(weights, f"body.{name}"), inputs))
            inputs = LANES * len(layers[-1])
        self._layers, self._unseen = tuple(layers), np.array(design.unseen, np.float32)

    def __call__(self, views: Sequence[np.ndarray]) -> list[np.ndarray]:
        planes = (np.ascontiguousarray(np.atleast_3d(view)) for view in views)
        return [_chances(view, self._layers, self._unseen) for view in planes]


def _folded(weights: Weights, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A layer's weight and bias, with its batch norm in them if it has one."""
    if (weight := weights.get(f"{name}.weight")) is not None:
        return weight, weights.get(f"{name}.bias", np.zeros(len(weight)))
    gain, shift, mean, variance = (
        weights[f"{name}.1.{part}"].astype(np.float32)
        for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain /= np.sqrt(variance + _NORM_EPSILON)
    return weights[f"{name}.0.weight"] * gain[:, None, None, None], shift - mean * gain


@kernel
def _chances(view: np.ndarray, layers: tuple[np.ndarray, ...], unseen: np.ndarray) -> np.ndarray:
    features, skips, at = _standardised(view), [], 0
    for residuals in RESIDUALS:
        for number in range(1 + residuals):
            made = convolved(features, layers[at], 1 if number else 2)
            _rectify(made)
            if number:
                _add(made, features)
            features, at = made, at + 1
        skips.append(features)
    skips.pop()
    while skips:
        skip = skips.pop()
        _add_enlarged(skip, convolved(features, layers[at], _ONE))
        features, at = convolved(skip, layers[at + 1], _ONE), at + 2
        _rectify(features)
    return _nested(convolved(features, layers[at], _ONE), unseen)


@inlined
def _standardised(view: np.ndarray) -> np.ndarray:
    """The first feature map: the view's standardised logs, and their local contrast."""
    height, width, channels = view.shape
    counts = np.zeros((channels, 256), np.int32)
    for y in range(height):
        for x in range(width):
            for c in range(channels):
                counts[c, view[y, x, c]] += 1
    table, spread = np.empty((channels, 256), np.float32), 0.02
    for c in range(channels):
        mean = 0.0
        for level in range(256):
            mean += counts[c, level] * _LOGS[level] / (height * width)
        for level in range(256):
            table[c, level] = _LOGS[level] - mean
            spread += 1.25 * counts[c, level] * abs(table[c, level]) / view.size
    for c in range(channels):
        for level in range(256):
            table[c, level] = min(max(table[c, level] / spread, -5), 5)

    features = np.zeros((height + 2, width + 2, channels + 1), np.float32)
    detail, strength = np.empty((height, width), np.float32), np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            total = np.float32(0)
            for c in range(channels):
                features[y + 1, x + 1, c] = value = table[c, view[y, x, c]]
                total += value
            detail[y, x] = total / np.float32(channels)
    nearby = _nearby(detail)
    for y in range(height):
        for x in range(width):
            detail[y, x] -= nearby[y, x]
            strength[y, x] = abs(detail[y, x])
    nearby = _nearby(strength)
    for y in range(height):
        for x in range(width):
            contrast = detail[y, x] / (2 * nearby[y, x] + 0.03)
            features[y + 1, x + 1, channels] = min(max(contrast, -3), 3)
    return features


@inlined
def _nearby(plane: np.ndarray) -> np.ndarray:
    """The mean of the 3 x 3 blocks round each pixel's own."""
    rows, columns = plane.shape[0] // _POOL, plane.shape[1] // _POOL
    sums, means = np.zeros((rows, columns), np.float32), np.empty((rows, columns), np.float32)
    for y in range(len(plane)):
        for column in range(columns):
            total = np.float32(0)
            for x in range(_POOL):
                total += plane[y, uint64(_POOL * column + x)]
            sums[y // _POOL, column] += total
    for row in range(rows):
        for column in range(columns):
            total, count = np.float32(0), 0
            for y in range(max(row - 1, 0), min(row + 2, rows)):
                for x in range(max(column - 1, 0), min(column + 2, columns)):
                    total, count = total + sums[y, x], count + _POOL**2
            means[row, column] = total / count
    return _enlarged(means, _POOL)


@inlined
def _between(at: int, factor: int, size: int) -> tuple[int, int, np.float32]:
    """The two pixels that an enlarged one lies between, and the second's share."""
    place = max((at + 0.5) / factor - 0.5, 0.0)
    return int(place), min(int(place) + 1, size - 1), np.float32(place - int(place))


@inlined
def _enlarged(plane: np.ndarray, factor: int) -> np.ndarray:
    height, width = plane.shape
    wide = np.empty((height, factor * width), np.float32)
    for x in range(factor * width):
        left, right, share = _between(x, factor, width)
        for y in range(height):
            wide[y, x] = plane[y, left] + share * (plane[y, right] - plane[y, left])
    large = np.empty((factor * height, factor * width), np.float32)
    for y in range(factor * height):
        top, bottom, share = _between(y, factor, height)
        for x in range(factor * width):
            large[y, x] = wide[top, x] + share * (wide[bottom, x] - wide[top, x])
    return large


@inlined
def _add_enlarged(features: np.ndarray, half: np.ndarray) -> None:
    height, width, channels = half.shape[0] - 2, half.shape[1] - 2, half.shape[2]
    line = np.empty((width, channels), np.float32)
    for y in range(2 * height):
        top, bottom, share = _between(y, 2, height)
        upper, lower, flat = half[top + 1, 1:].ravel(), half[bottom + 1, 1:].ravel(), line.ravel()
        for at in range(len(flat)):
            flat[at] = upper[at] + share * (lower[at] - upper[at])
        for x in range(2 * width):
            left, right, share = _between(x, 2, width)
            for c in range(channels):
                value = line[left, c]
                features[y + 1, x + 1, c] += value + share * (line[right, c] - value)


@inlined
def _rectify(features: np.ndarray) -> None:
    flat = features.ravel()
    for at in range(len(flat)):
        flat[at] = max(flat[at], np.float32(0))


@inlined
def _add(features: np.ndarray, other: np.ndarray) -> None:
    flat, more = features.ravel(), other.ravel()
    for at in range(len(flat)):
        flat[at] += more[at]


@inlined
def _nested(logits: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """From logits at half size, the chances of the opening, the iris with its pupil, the pupil."""
    odds, plane = [], np.empty((len(logits) - 2, logits.shape[1] - 2), np.float32)
    for label in range(1, 4):
        for y in range(plane.shape[0]):
            for x in range(plane.shape[1]):
                plane[y, x] = logits[y + 1, x + 1, label] - logits[y + 1, x + 1, 0] + unseen[label]
        odds.append(_enlarged(plane, 2))
    height, width = odds[0].shape
    chances = np.empty((height, width, 3), np.float32)
    for y in range(height):
        scleras, irises, pupils = odds[0][y], odds[1][y], odds[2][y]
        for x in range(width):
            most = max(scleras[x], irises[x], pupils[x], np.float32(0))
            pupil = _exp(pupils[x] - most)
            disc = pupil + _exp(irises[x] - most)
            opening = disc + _exp(scleras[x] - most)
            total = opening + _exp(-most)
            chances[y, x, 0], chances[y, x, 1] = opening / total, disc / total
            chances[y, x, 2] = pupil / total
    return chances


@inlined
def _exp(power: np.float32) -> np.float32:
    """Of a number up to 0, in plain arithmetic, which vectorises."""
    x, one = max(power, np.float32(-20)) / np.float32(32), np.float32(1)
    value = one
    for order in range(7, 0, -1):
        value = one + x * value * np.float32(1 / order)
    for _ in range(5):
        value *= value
    return value
