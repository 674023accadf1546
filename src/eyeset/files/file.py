"""A file of a source, wherever it is stored, and how names compare."""

import math
import re
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Protocol

from charset_normalizer import from_bytes

from eyeset.errors import EyesetError
from eyeset.files import limits
from eyeset.files.limits import UnusableError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".pgm")
MASK_SUFFIXES = (*PICTURE_SUFFIXES, ".npy", ".gif")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Store(Protocol):
    def size(self, key: Any) -> int: ...
    def open(self, key: Any) -> IO[bytes]: ...


class File:
    """Its name is relative, with forward slashes: it is what a dataset calls the file."""

    __slots__ = ("folder", "key", "name", "store", "suffix")

    def __init__(self, name: str, store: Store, key: Any) -> None:
        self.name, self.store, self.key = name, store, key
        folder, _, base = name.rpartition("/")
        self.folder = sys.intern(folder)
        self.suffix = sys.intern(base[len(base.rpartition(".")[0] or base) :].lower())

    @property
    def base(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return self.base.rpartition(".")[0] or self.base

    @property
    def size(self) -> int:
        return self.store.size(self.key)

    def read(self, limit: int = limits.FILE_BYTES, first: int = -1) -> bytes:
        try:
            limits.check_bytes(self.size, limit)
            with self.store.open(self.key) as stream:
                data = stream.read(first)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = getattr(error, "strerror", None) or "it is damaged or encrypted"
            raise UnusableError(f"cannot be read: {cause}") from None
        return data

    def text(self, limit: int = limits.FILE_BYTES) -> str:
        # Left to judge by looks, the library takes some short UTF-8 for Windows-1252.
        readings = from_bytes(self.read(limit), cp_isolation=_ENCODINGS, threshold=math.inf)
        if not readings:
            raise UnusableError("is not text in UTF-8, UTF-16 or Windows-1252")
        return str(min(readings, key=lambda reading: reading.encoding == "cp1252"))


@contextmanager
def essential(file: File) -> Iterator[None]:
    """For a file that a whole source depends on: a fault in it stops the run."""
    try:
        yield
    except UnusableError as error:
        raise EyesetError(f"{file.name} {error}.") from None


def folded(name: str) -> str:
    """A name as it is compared: systems differ in case, slashes and how they spell accents."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def natural(name: str) -> str:
    """A sort key that puts r2 before r10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) + "\0" + name
