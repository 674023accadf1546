"""A source file as a stored picture: whole, at its own depth, and without personal metadata."""

import io
import warnings
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from eyeset.eye.picture import Picture, decode_plain_png, grey
from eyeset.files import limits
from eyeset.files.limits import UnusableError
from eyeset.files.scrub import DAMAGED, scrub_jpeg, scrub_png

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "GIF")
_ORIENTATION = 0x0112
_SENSOR_DEPTHS = (10, 12, 14, 16)
_PREVIEW_WIDTH = 80

# Every fault becomes a rejection with its reason, so the decoders need not print it as well.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
warnings.filterwarnings("ignore", module=r"PIL\.")


class Photo(NamedTuple):
    picture: Picture
    preview: np.ndarray  # small, upright and 8-bit
    bit_depth: int  # the least that holds this picture's values
    orientation: int  # EXIF's: how the file's pixels were turned to stand upright


def read_photo(data: bytes, infrared: bool = False) -> Photo:
    """PNG and JPEG keep their compressed pixels; anything else becomes a PNG."""
    header = open_header(data)
    orientation = orientation_of(header)
    if header.format in ("JPEG", "MPO"):
        return _read_jpeg(scrub_jpeg(data, orientation), header, orientation)
    if header.format == "PNG":
        data = scrub_png(data)
    pixels = decode_stored(data)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise UnusableError(f"holds {pixels.dtype} pixels; 8-bit and 16-bit images are read")
    if pixels.ndim == 3:
        pixels = np.ascontiguousarray(pixels[..., :3])
        if header.mode in ("LA", "1") or (infrared and is_grey(pixels)):
            pixels = grey(pixels)
    stored_channels = {"L": 2, "I;16": 2, "RGB": 3}.get(header.mode)
    if header.format == "PNG" and orientation == 1 and pixels.ndim == stored_channels:
        picture = Picture.encoded(data, pixels.shape)
    else:
        picture = Picture(pixels := upright(pixels, orientation))
    depth = 8
    if pixels.dtype == np.uint16:
        depth = next(bits for bits in _SENSOR_DEPTHS if int(pixels.max()) < 2**bits)
    step = max(pixels.shape[1] // (2 * _PREVIEW_WIDTH), 1)
    preview = cv2.convertScaleAbs(pixels[::step, ::step], alpha=255 / (2**depth - 1))
    if header.format == "TIFF":
        orientation = _valid(header.getexif().get(_ORIENTATION))
    return Photo(picture, preview, depth, orientation)


def open_header(data: bytes) -> Image.Image:
    """What a file's header says, if it is one image within the limits."""
    if not data:
        raise UnusableError("is empty")
    try:
        header = Image.open(io.BytesIO(data), formats=_FORMATS)
        pages = getattr(header, "n_frames", 1) if header.format != "MPO" else 1
    except Image.DecompressionBombError:
        raise UnusableError(f"is over the limit of {limits.PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        if data.startswith(b"version https://git-lfs"):
            raise UnusableError("is a Git LFS pointer, not an image: run `git lfs pull`") from None
        known = data.startswith((b"\xff\xd8", b"\x89PNG", b"II*\0", b"MM\0*"))
        raise UnusableError(DAMAGED if known else "is not an image") from None
    limits.check_pixels(*header.size)
    if pages > 1:
        raise UnusableError(f"holds {pages} pages; save each as a file of its own")
    return header


def orientation_of(header: Image.Image) -> int:
    if "exif" not in header.info:  # a TIFF's own tag is applied as it is decoded
        return 1
    exif = Image.Exif()
    try:
        exif.load(header.info["exif"])
    except (OSError, ValueError, SyntaxError):
        return 1
    return _valid(exif.get(_ORIENTATION))


def _valid(orientation: object) -> int:
    return next((turn for turn in range(1, 9) if turn == orientation), 1)


def decode_stored(data: bytes) -> np.ndarray:
    """Grey, RGB or RGBA pixels at their full depth, before any EXIF turn."""
    if (pixels := decode_plain_png(data)) is not None:
        return pixels
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise UnusableError(DAMAGED)
    if pixels.ndim == 3 and pixels.dtype in (np.uint8, np.uint16):
        order = cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB
        return cv2.cvtColor(pixels, order, dst=pixels)
    return pixels


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Stored pixels, turned as an EXIF orientation asks."""
    if orientation >= 5:
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::rows, ::columns])


def is_grey(pixels: np.ndarray) -> bool:
    """Whether three channels are one, stored three times."""
    return all(bool((part[..., 1:] == part[..., :1]).all()) for part in (pixels[::8, ::8], pixels))


def _read_jpeg(data: bytes, header: Image.Image, orientation: int) -> Photo:
    # A reduced decode reads every scan, so it finds damage at a fraction of the cost.
    reduction = cv2.IMREAD_REDUCED_COLOR_8 if header.width >= 4 * _PREVIEW_WIDTH else 1
    preview = cv2.imdecode(np.frombuffer(data, np.uint8), reduction)
    if preview is None or _ends_early(data, preview):
        raise UnusableError(DAMAGED)
    frame = header.size if orientation >= 5 else header.size[::-1]
    picture = Picture.encoded(data, frame if header.mode == "L" else (*frame, 3))
    return Photo(picture, cv2.cvtColor(preview, cv2.COLOR_BGR2RGB), 8, orientation)


def _ends_early(data: bytes, preview: np.ndarray) -> bool:
    """A scan that was cut and then closed decodes without error, but as grey from there on.

    A border that really is that grey ends the scan with the same few bytes, over and over.
    """
    borders = (preview[0], preview[-1], preview[:, 0], preview[:, -1])
    tail = data[-20:-4]
    repeats = any(tail[period:] == tail[:-period] for period in range(1, 9))
    return sum(bool((border == 128).all()) for border in borders) == 1 and not repeats
