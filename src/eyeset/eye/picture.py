"""Pixels, as an array or as encoded bytes, each made only when it is asked for."""

import hashlib
import struct
from typing import Self

import cv2
import kornia_rs
import numpy as np

from eyeset.errors import EyesetError

# Keeps 16 bits and grey as they are, drops alpha, and applies the EXIF orientation.
_AS_SEEN = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"  # then width, height, bit depth and colour type
_PLAIN_PNGS = {b"\x08\x00": "mono", b"\x08\x02": "rgb"}


def decode(data: bytes) -> np.ndarray:
    """Upright HxW or HxWx3 RGB pixels at their full depth."""
    if (pixels := decode_plain_png(data)) is not None:
        return pixels
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), _AS_SEEN)
    if pixels is None:
        raise EyesetError("the image is truncated or damaged")
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels) if pixels.ndim == 3 else pixels


def decode_plain_png(data: bytes) -> np.ndarray | None:
    """An 8-bit grey or RGB PNG as it is stored, several times quicker than libpng. Else None."""
    if not data.startswith(_PNG) or not (mode := _PLAIN_PNGS.get(data[24:26])):
        return None
    width, height = struct.unpack_from(">II", data, len(_PNG))
    try:
        pixels = kornia_rs.io.decode_image_png_u8(data, (height, width), mode)
    except Exception:  # its only kind of error; libpng forgives more
        return None
    return pixels if mode == "rgb" else pixels[..., 0]


def encode(pixels: np.ndarray, jpeg_quality: int | None = None) -> bytes:
    """A PNG, or a JPEG where a quality is given."""
    if jpeg_quality is None and pixels.dtype == np.uint8:
        return kornia_rs.image.Image(np.atleast_3d(pixels)).encode("png", compress_level=1)
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    if jpeg_quality is None:
        return cv2.imencode(".png", ordered)[1].tobytes()
    return cv2.imencode(".jpg", ordered, [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])[1].tobytes()


def suffix_of(data: bytes) -> str:
    return ".jpg" if data.startswith(b"\xff\xd8") else ".png"


def grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def rgb(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """An image at (width, height), without aliasing."""
    shrinking = size[0] < pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def within(size: tuple[int, int], longest: int) -> tuple[int, int]:
    """A width and height, shrunk if need be until neither is over `longest`."""
    scale = min(longest / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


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
        return suffix_of(self.data)

    def packed(self) -> "Picture":
        """The same picture, encoded and hashed, without the memory that its array takes."""
        picture = Picture.encoded(self.data, self.shape)
        picture._digest = self.digest
        return picture
