"""Pixels, as an array or as encoded bytes, each made only when it is asked for."""

import hashlib
from typing import Self

import cv2
import numpy as np

from eyeset.errors import EyesetError

# Keeps 16 bits and grey as they are, drops alpha, and applies the EXIF orientation.
_AS_SEEN = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR


def decode(data: bytes) -> np.ndarray:
    """Upright HxW or HxWx3 RGB pixels at their full depth."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), _AS_SEEN)
    if pixels is None:
        raise EyesetError("the image is truncated or damaged")
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) if pixels.ndim == 3 else pixels


def encode(pixels: np.ndarray, jpeg_quality: int | None = None) -> bytes:
    """A PNG, or a JPEG where a quality is given."""
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    if jpeg_quality is None:
        return cv2.imencode(".png", ordered)[1].tobytes()
    return cv2.imencode(".jpg", ordered, [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])[1].tobytes()


def grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def rgb(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """An image at (width, height), without aliasing."""
    shrinking = size[0] < pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def resize_labels(mask: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A label map at (width, height). Plain nearest-neighbour would shift it."""
    return cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)


class Picture:
    """An image or a label map. One that passes through a step unchanged keeps its bytes."""

    __slots__ = ("_data", "_digest", "_pixels", "shape")

    def __init__(self, pixels: np.ndarray) -> None:
        self._pixels: np.ndarray | None = pixels
        self._data: bytes | None = None
        self._digest: str | None = None
        self.shape: tuple[int, ...] = pixels.shape

    @classmethod
    def encoded(cls, data: bytes, shape: tuple[int, ...]) -> Self:
        """The picture that a PNG or JPEG of this upright shape holds."""
        picture = cls.__new__(cls)
        picture._pixels, picture._data, picture._digest, picture.shape = None, data, None, shape
        return picture

    @property
    def pixels(self) -> np.ndarray:
        if self._pixels is None:
            self._pixels = decode(self.data)
        return self._pixels

    @property
    def data(self) -> bytes:
        if self._data is None:
            self._data = encode(self.pixels)
        return self._data

    @property
    def digest(self) -> str:
        """The SHA-256 of `data`."""
        if self._digest is None:
            self._digest = hashlib.sha256(self.data).hexdigest()
        return self._digest

    @property
    def suffix(self) -> str:
        return ".jpg" if self.data.startswith(b"\xff\xd8") else ".png"

    def packed(self) -> "Picture":
        """The same picture, encoded and hashed, without the memory that its array takes."""
        picture = Picture.encoded(self.data, self.shape)
        picture._digest = self.digest
        return picture
