"""Workers on other machines, through a Dask scheduler."""

import io
import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2

from eyeset.datasets.code import code_digest
from eyeset.errors import EyesetError
from eyeset.steps.crew import Crew, Done, Work, timed
from eyeset.steps.heap import keep_freed_frames

if TYPE_CHECKING:
    from distributed import Client, Future

CLUSTER: ContextVar["Client | None"] = ContextVar("cluster", default=None)

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
_DECIDE_BYTES = ("kornia-rs", "numba", "numpy", "opencv-python-headless", "pyarrow", "torch")


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Steps that run in this block use the Dask scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    try:
        from distributed import Client
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise EyesetError(
            "A scheduler needs Dask. In eyeset's folder, run: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EyesetError(f"No Dask scheduler answers at {address}: {error}.") from None
    setting = CLUSTER.set(client)
    try:
        yield
    except (CancelledError, ClosedClientError, CommClosedError):
        logging.getLogger("distributed.client").disabled = True  # it would add a traceback
        raise EyesetError(f"The scheduler at {address} went away, or cancelled the work.") from None
    finally:
        CLUSTER.reset(setting)
        client.close()


@contextmanager
def cluster(client: "Client", work: Work, label: str) -> Iterator[Crew]:
    """The work is sent once. Dask gives the batches of a worker that dies to another."""
    name, numbers = f"{label}-{uuid.uuid4().hex}", count()
    size = max(sum(client.nthreads().values()), 1)
    job = client.submit(_Job, _pickled(work), _software(), key=f"job-{name}")

    def start(batch: list[Any]) -> Callable[[], Done]:
        number = next(numbers)
        # Bytes, since Dask would take the tuples among the items for tasks.
        future = client.submit(_Job.do, job, _pickled(batch), key=(name, number), priority=-number)

        def result() -> Done:
            nonlocal size
            try:
                done = _outcome(client, future)
            finally:
                future.release()
            if number % size == 0:  # workers come and go
                size = max(sum(client.nthreads().values()), 1)
            return done

        return result

    try:
        yield Crew(start, lambda: size, 1.0, 2048)
    finally:
        job.cancel()


def _outcome(client: "Client", future: "Future") -> Done:
    from distributed import KilledWorker

    while True:
        try:
            return future.result(NO_WORKER_SECONDS)
        except TimeoutError:
            if future.done():
                raise
            if not client.nthreads():
                raise EyesetError(
                    "The cluster has no workers. Start some, and run this again."
                ) from None
        except KilledWorker:
            raise EyesetError(
                "Several workers died on the same rows. Their logs say why; if memory ran out, "
                "give each more."
            ) from None
        except ImportError as error:
            raise EyesetError(f"A worker cannot import {error.name}. Install it there.") from None
        except FileNotFoundError as error:
            raise EyesetError(
                f"A worker cannot see {error.filename}. Inputs and the output must lie at the "
                "same paths on every machine."
            ) from None


class _Job:
    """Work as it waits on a worker, which unpacks it once."""

    def __init__(self, pickled: bytes, software: dict[str, str]) -> None:
        self._pickled, self._software = pickled, software
        self._work: Work | None = None
        self._unpacking = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[bytes, dict[str, str]]]:
        return _Job, (self._pickled, self._software)

    def do(self, batch: bytes) -> Done:
        with self._unpacking:
            if self._work is None:
                _require(self._software)
                cv2.setNumThreads(1)
                keep_freed_frames()
                self._work = pickle.loads(self._pickled)
        return timed(self._work, pickle.loads(batch))


def _pickled(thing: object) -> bytes:
    """With every path absolute, since a worker has a folder of its own."""
    import cloudpickle

    class Absolute(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, obj: object) -> Any:
            if isinstance(obj, Path):
                return Path, (str(obj.absolute()),)
            return super().reducer_override(obj)

    Absolute(pickled := io.BytesIO()).dump(thing)
    return pickled.getvalue()


@cache
def _software() -> dict[str, str]:
    return {"eyeset": code_digest(), **{name: version(name) for name in _DECIDE_BYTES}}


def _require(software: dict[str, str]) -> None:
    for name, theirs in _software().items():
        if theirs != software.get(name):
            raise EyesetError(
                f"A worker has {name} {theirs}, and this command has {software.get(name)}, so "
                "their bytes could differ. Install the same on both, and restart the workers."
            )
