"""Removing GPS, names, times and thumbnails from a file while its pixel data stays as it is.

Only what decoding needs is kept, so metadata of a kind unknown here is dropped too.
"""

import re
import struct
import zlib

from eyeset.files.limits import UnusableError

DAMAGED = "is truncated or damaged"

_JFIF, _ADOBE, _SCAN, _END = 0xE0, 0xEE, 0xDA, 0xD9
_NEXT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_PNG_PIXEL_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"}


def scrub_jpeg(data: bytes, orientation: int) -> bytes:
    """The same scans, under an EXIF block that holds the orientation alone."""
    kept, position = [data[:2]], 2
    in_scan = False
    while found := _NEXT_MARKER.search(data, position):
        start, marker = found.start(), found[0][1]
        if in_scan:
            kept.append(data[position:start])
        if marker == _END:
            if orientation != 1:
                kept.insert(1 + (kept[1][1] == _JFIF), _exif(orientation))
            return b"".join([*kept, found[0]])
        position = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        segment, in_scan = data[start:position], marker == _SCAN
        if marker == _JFIF and segment[4:9] == b"JFIF\0":
            kept.append(b"\xff\xe0\x00\x10" + segment[4:16] + b"\0\0")  # without its thumbnail
        elif marker == _ADOBE and segment[4:9] == b"Adobe":
            kept.append(b"\xff\xee\x00\x0e" + segment[4:16])  # says how colour is coded
        elif marker < _JFIF:
            kept.append(segment)
    raise UnusableError(DAMAGED)


def scrub_png(data: bytes) -> bytes:
    """The same pixel chunks, once their checksums hold."""
    view = memoryview(data)
    kept, position = [view[:8]], 8
    while position + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        chunk = view[position : position + length + 12]
        position += length + 12
        if kind in _PNG_PIXEL_CHUNKS:
            if zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
                break
            kept.append(chunk)
        if kind == b"IEND":
            return b"".join(kept)
    raise UnusableError(DAMAGED)


def _exif(orientation: int) -> bytes:
    body = b"Exif\0\0MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x0112, 3, 1, orientation, 0, 0)
    return b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body
