"""A mask file's values, free of how the file stored them."""

import io
from collections import Counter
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from eyeset.eye.regions import Box, bounding_box
from eyeset.files import limits
from eyeset.files.limits import UnusableError
from eyeset.files.photos import decode_stored, is_grey, open_header, orientation_of, upright
from eyeset.files.scrub import DAMAGED, scrub_png

Value = tuple[int, int, int]  # a colour; a grey level or a label is three equal numbers

BLACK: Value = (0, 0, 0)
NOISE = 24  # how far compression or resampling moves a flat colour
_LARGEST_LABEL = 16  # smaller values are names, never shades of an edge
_BYTE_IN_16_BITS = 257
_MARGIN = 4


class Raster(NamedTuple):
    """The part of a mask that is not 0, with a margin."""

    pixels: np.ndarray  # HxW or HxWx3 RGB
    box: Box
    shape: tuple[int, int]  # of the whole mask
    lossy: bool

    @property
    def holds_labels(self) -> bool:
        """Whether its regions are small numbers, where 1 is no shade of 0."""
        peaks = _peaks(self.pixels)
        if self.lossy or peaks.max() <= _LARGEST_LABEL:
            return bool(peaks.max() <= _LARGEST_LABEL)
        # Small values are noise unless they fill areas, as labels do beside a border of 255.
        small = ((peaks > 0) & (peaks <= _LARGEST_LABEL)).view(np.uint8)
        areas = cv2.erode(small, np.ones((5, 5), np.uint8))
        return bool(areas.sum() > 0.25 * np.count_nonzero(peaks))


def level(number: int) -> Value:
    """A grey level. An 8-bit level that was widened to 16 bits is that level still."""
    if number > 255 and number % _BYTE_IN_16_BITS == 0:
        number //= _BYTE_IN_16_BITS
    return number, number, number


def spell(value: Value) -> str:
    """`3`, `255` or `#ff0000`, as --palette takes it."""
    return str(value[0]) if len({*value}) == 1 else "#{:02x}{:02x}{:02x}".format(*value)


def distance(one: Value, other: Value) -> int:
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


def read_raster(data: bytes, by_index: bool = False) -> Raster:
    """`by_index` takes a palette image's indices in place of its colours."""
    if data.startswith(b"\x93NUMPY"):
        return _cropped(_load_array(data), lossy=False)
    header = open_header(data)
    if header.format == "PNG":
        data = scrub_png(data)
    if header.mode in ("P", "PA", "LA") or "transparency" in header.info:
        pixels = _decode_with_pillow(header, by_index)
    else:
        pixels = decode_stored(data)
    return _cropped(upright(pixels, orientation_of(header)), header.format in ("JPEG", "MPO"))


def flat_values(raster: Raster) -> list[Value]:
    """The values that fill areas, commonest first. Shades along an edge are not among them."""
    pixels = raster.pixels
    if raster.holds_labels and not raster.lossy:
        return [value for value, _ in _tally(pixels)]
    smooth = pixels if pixels.dtype == np.uint8 else pixels.astype(np.float32)
    spread = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    flat = _peaks(spread) <= (8 if raster.lossy else 0)
    if np.count_nonzero(~flat) > 0.6 * raster.shape[0] * raster.shape[1]:
        raise UnusableError("has no flat regions: it looks like a photograph, not a mask")
    areas = Counter[Value]()
    for value, count in _tally(pixels, flat):
        slack = 2 * NOISE if raster.lossy else 0
        areas[next((seen for seen in areas if distance(seen, value) <= slack), value)] += count
    least = 0.002 * (areas.total() - areas[BLACK]) + (12 if raster.lossy else 0)
    # A mask too thin to fill any area still has a value: its commonest.
    found = [value for value, count in areas.most_common() if count > least]
    if not raster.lossy and not {*found} - {BLACK}:
        found += [value for value, _ in _tally(pixels, ~flat) if value != BLACK][:1]
    return found


def _peaks(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else reduce(np.maximum, cv2.split(pixels))


def _tally(pixels: np.ndarray, where: np.ndarray | None = None) -> list[tuple[Value, int]]:
    """Each value among the pixels and its count, commonest first."""
    codes = pixels
    if pixels.ndim == 3:
        codes = np.zeros(pixels.shape[:2], np.int32)
        for channel in cv2.split(pixels):
            codes <<= 8
            codes += channel
    codes = codes.ravel() if where is None else codes[where]
    # A mask has few runs, so only those are sorted.
    starts = np.flatnonzero(np.r_[len(codes) > 0, codes[1:] != codes[:-1]])
    numbers, kinds = np.unique(codes[starts], return_inverse=True)
    counts = np.bincount(kinds, np.diff(starts, append=len(codes))).astype(int)
    ranked = sorted(zip(counts.tolist(), numbers.tolist(), strict=True), reverse=True)[:256]
    if pixels.ndim == 2:
        return [((number, number, number), count) for count, number in ranked]
    return [((code >> 16, code >> 8 & 255, code & 255), count) for count, code in ranked]


def _load_array(data: bytes) -> np.ndarray:
    stream, npy = io.BytesIO(data), np.lib.format
    try:
        old = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
        sides = [side for side in shape if side != 1]
        if (
            dtype.kind not in "biuf"
            or 0 in sides
            or len(sides) < 2
            or sides[2:] not in ([], [3], [4])
        ):
            raise UnusableError(f"holds {dtype} of shape {shape}, not a map of integers")
        limits.check_pixels(sides[1], sides[0])
        return np.load(io.BytesIO(data), allow_pickle=False).reshape(sides)
    except (ValueError, EOFError):
        raise UnusableError(DAMAGED) from None


def _decode_with_pillow(header: Image.Image, by_index: bool) -> np.ndarray:
    """OpenCV hides a palette's indices, and drops the transparency of grey images."""
    try:
        if header.mode == "I;16":
            return (levels := np.asarray(header)) * (levels != header.info["transparency"])
        colours = np.array(header.convert("RGBA"))
        if by_index and header.mode == "P":
            return np.asarray(header) * (colours[..., 3] >= 128)
        return colours
    except (OSError, ValueError, SyntaxError):
        raise UnusableError(DAMAGED) from None


def _cropped(pixels: np.ndarray, lossy: bool) -> Raster:
    if pixels.dtype != np.uint8:
        pixels = _narrowed(pixels)
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        pixels = _without_alpha(pixels)
    height, width = pixels.shape[:2]
    side_by_side = np.ascontiguousarray(pixels).reshape(height, -1).view(np.uint8)
    rows, columns = bounding_box(side_by_side, _MARGIN * (stride := side_by_side.shape[1] // width))
    box = rows, slice(columns.start // stride, -(-columns.stop // stride))
    return Raster(_as_grey(pixels[box]), box, (height, width), lossy)


def _as_grey(pixels: np.ndarray) -> np.ndarray:
    """One channel, if the three are the same."""
    return np.ascontiguousarray(pixels[..., 0] if pixels.ndim == 3 and is_grey(pixels) else pixels)


def _narrowed(pixels: np.ndarray) -> np.ndarray:
    """Bytes wherever they can hold the values."""
    if pixels.dtype.kind == "f" and not (np.isfinite(pixels) & (pixels == np.rint(pixels))).all():
        raise UnusableError("holds fractions, not labels")
    wide = pixels.astype(np.int64)
    if wide.ndim == 3 and wide.shape[2] == 4 and wide[..., 3].max() > 255:
        return np.dstack([_narrowed(wide[..., :3]), wide[..., 3] >> 8]).astype(np.uint8)
    if wide.max() > 255 and (wide.ndim == 3 or not (wide % _BYTE_IN_16_BITS).any()):
        wide = (wide + _BYTE_IN_16_BITS // 2) // _BYTE_IN_16_BITS
    return wide.astype(np.uint8 if wide.min() >= 0 and wide.max() <= 255 else np.int32)


def _without_alpha(pixels: np.ndarray) -> np.ndarray:
    """Transparent is 0. A mask drawn as a see-through overlay counts as opaque."""
    alpha, colours = cv2.extractChannel(pixels, 3), cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    shown = (alpha > alpha.max() // 2).view(np.uint8)
    if shown.all():
        return colours
    colours = cv2.copyTo(colours, shown)
    return colours if colours.any() else shown * np.uint8(255)  # black ink on a clear sheet
