"""Hard JPEG compression wipes out the grain, but does so in a way that can be repeated."""

import io

import cv2
import numpy as np
from PIL import Image

from eyeset.eye.compiled import kernel
from eyeset.eye.picture import decode, encode

_QUALITIES = range(10, 80)
_SIDE, _TRIED = 96, 2
_DCT = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS).T
_BLOCK_DCT = np.kron(_DCT, _DCT).T


def _steps(quality: int) -> list[int]:
    """To which a JPEG of this quality rounds the 64 terms of a block."""
    with Image.open(io.BytesIO(encode(np.zeros((8, 8), np.uint8), quality))) as image:
        return image.quantization[0]  # type: ignore[attr-defined]


_STEPS = np.array([_steps(quality) for quality in _QUALITIES], np.float32)


def recompressed(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether compressing either of two grey images of one size gives the other."""
    # The middle, on the grid of the blocks.
    top, left = (max(side - _SIDE, 0) // 32 * 16 for side in one.shape)
    first, second = (image[top : top + _SIDE, left : left + _SIDE] for image in (one, other))
    return _compresses_to(first, second) or _compresses_to(second, first)


def _compresses_to(source: np.ndarray, result: np.ndarray) -> bool:
    likeliest = np.argsort(_rounding_misses(_terms(source), _terms(result), _STEPS), kind="stable")
    allowed = 0.3 * cv2.norm(source, result, cv2.NORM_L2SQR)
    return any(
        cv2.norm(decode(encode(source, _QUALITIES[number])), result, cv2.NORM_L2SQR) < allowed
        for number in likeliest[:_TRIED]
    )


def _terms(image: np.ndarray) -> np.ndarray:
    rows, columns = (side // 8 for side in image.shape)
    blocks = image[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8).swapaxes(1, 2)
    return (blocks.reshape(-1, 64) - np.float32(128)) @ _BLOCK_DCT


@kernel
def _rounding_misses(source: np.ndarray, result: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each quality, how far the source's rounded terms are from the result's."""
    misses = np.empty(len(steps))
    for quality in range(len(steps)):
        total = np.float32(0)
        for block in range(len(source)):
            for term in range(source.shape[1]):
                step = steps[quality, term]
                miss = np.rint(source[block, term] / step) * step - result[block, term]
                total += miss * miss
        misses[quality] = total
    return misses
