"""Arrays that wait in a temporary file, so that a step's memory does not grow with its rows."""

import marshal
import mmap
import tempfile
import weakref
from collections.abc import Iterable
from threading import Lock

import numpy as np

from eyeset.errors import EyesetError

_WINDOW = 4 << 20  # bytes of a file that are in memory at a time


class _File:
    """It has no name, so not even a kill leaves it behind. Any thread may use it."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.TemporaryFile(buffering=0), Lock()  # noqa: SIM115
        self.nbytes = 0
        weakref.finalize(self, self._file.close)

    def _append(self, data: bytes) -> int:
        """Returns where it starts."""
        with self._lock:
            start = self._file.seek(self.nbytes)
            try:
                while self.nbytes < start + len(data):
                    self.nbytes += self._file.write(data[self.nbytes - start :])
            except OSError as error:
                raise EyesetError(
                    f"Could not keep working data in {tempfile.gettempdir()}: {error.strerror}. "
                    "Free some room there, or set TMPDIR to a folder that has it."
                ) from None
        return start


class Spill(_File):
    """A few arrays of any shape for each of some rows."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self._starts, self._sizes = np.zeros(rows, np.int64), np.zeros(rows, np.int32)

    def __contains__(self, row: int) -> bool:
        return bool(self._sizes[row])

    def __setitem__(self, row: int, arrays: Iterable[np.ndarray]) -> None:
        data = marshal.dumps([(array.dtype.str, array.shape, array.tobytes()) for array in arrays])
        self._starts[row], self._sizes[row] = self._append(data), len(data)

    def __getitem__(self, row: int) -> list[np.ndarray]:
        with self._lock:
            self._file.seek(self._starts[row])
            data = self._file.read(self._sizes[row])
        return [np.ndarray(shape, kind, bytearray(raw)) for kind, shape, raw in marshal.loads(data)]


class SpilledArray(_File):
    """One long array, written from end to end and then read by many rows at once."""

    def __init__(self, parts: Iterable[np.ndarray]) -> None:
        super().__init__()
        for part in parts:
            self._append(part.tobytes())
            self._row = np.dtype((part.dtype, part.shape[1:]))

    def __len__(self) -> int:
        return self.nbytes and self.nbytes // self._row.itemsize

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        taken, windows = np.empty(len(rows), self._row), rows // (_WINDOW // self._row.itemsize)
        order = windows.argsort(kind="stable")
        for some in np.split(order, np.flatnonzero(np.diff(windows[order])) + 1):
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                taken[some] = np.frombuffer(mapped, self._row)[rows[some]]
        return taken
