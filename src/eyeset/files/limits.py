"""The largest inputs that are read. Each is checked from a header, before any decoding."""

from eyeset.errors import EyesetError

MEGABYTE = 10**6

PIXELS = 80_000_000
FILE_BYTES = 500 * MEGABYTE
ARCHIVE_ENTRIES = 500_000
ARCHIVE_BYTES = 200_000 * MEGABYTE
ANNOTATION_BYTES = 500 * MEGABYTE
TABLE_BYTES = 100 * MEGABYTE
TABLE_CELLS = 20_000_000


class UnusableError(EyesetError):
    """One file cannot be used, for the reason given. The rest of its source still can."""


def check_pixels(width: int, height: int) -> None:
    if width * height > PIXELS:
        raise UnusableError(f"is {width}x{height}, over the limit of {PIXELS:,} pixels")


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise UnusableError(
            f"holds {size / MEGABYTE:,.1f} MB, over the limit of {limit // MEGABYTE:,} MB"
        )
