"""Training that survives a kill, and then ends on the same bytes as an unbroken run.

with Checkpoint(recipe, digests, network=network, optimiser=optimiser) as checkpoint:
    for step in checkpoint.steps(total):
        ...  # draw each batch from `step`, or from a Generator given as a part
    save_weights(network, folder)
"""

import hashlib
import json
import sys
import time
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import JsonValue
from safetensors import SafetensorError
from safetensors.torch import load, save

from eyeset.datasets.cache import cache_home
from eyeset.datasets.code import code_digest
from eyeset.datasets.disk import write_whole, writing
from eyeset.datasets.locking import BusyError, claimed
from eyeset.datasets.staging import JOB, discard
from eyeset.errors import EyesetError

SECONDS = 30.0  # between saves, unless saving itself would take over a twentieth of the time

# A list holds what JSON can, such as a learning curve.
Part = torch.nn.Module | torch.optim.Optimizer | np.random.Generator | list[Any]


def checkpoint_root() -> Path:
    """Outside every output, since those are replaced whole."""
    return cache_home() / "checkpoints"


class Checkpoint:
    """The state of `parts` and of torch's random numbers.

    `recipe` is every parameter of the run, and `inputs` the digests of all that it reads. It is
    kept until the output that the run is for is in place, so a later failure costs no training.
    """

    def __init__(self, recipe: JsonValue, inputs: Sequence[str], **parts: Part) -> None:
        networks = [repr(part) for part in parts.values() if isinstance(part, torch.nn.Module)]
        key = json.dumps([recipe, inputs, [*parts], networks, _code()], sort_keys=True)
        self.path = (
            checkpoint_root() / hashlib.sha256(key.encode()).hexdigest()[:24] / "state.safetensors"
        )
        self._parts, self._done = parts, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            return
        if not (job := JOB.get()):
            discard(self.path.parent)
            return
        job.checkpoints.add(self.path.parent)
        if time.monotonic() - job.started >= SECONDS:
            self._save(finished=True)

    def steps(self, total: int) -> Iterator[int]:
        """The steps of `range(total)` that are still to do. State is saved between them."""
        self._done, due = self._restore(), time.monotonic() + SECONDS
        if self._done:
            print(f"Resuming after step {self._done:,}, from {self.path}", file=sys.stderr)
        for step in range(self._done, total):
            yield step
            self._done = step + 1
            if (now := time.monotonic()) >= due:
                self._save()
                due = time.monotonic() + (SECONDS and max(SECONDS, 20 * (time.monotonic() - now)))

    def _save(self, finished: bool = False) -> None:
        tensors: dict[str, torch.Tensor] = {}
        state = {
            name: _state_of(part)
            for name, part in self._parts.items()
            if not (finished and isinstance(part, torch.optim.Optimizer))
        }
        gpu = torch.cuda.get_rng_state() if torch.cuda.is_initialized() else None
        outline = json.dumps(_taken_apart([self._done, torch.get_rng_state(), gpu, state], tensors))
        tensors["outline"] = torch.frombuffer(bytearray(outline.encode()), dtype=torch.uint8)
        tensors["checksum"] = torch.tensor(_checksum(tensors))
        try:
            with writing(self.path), suppress(BusyError):  # the same run, for another output
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with claimed(self.path.parent, self.path):
                    write_whole(self.path, save(tensors))
        except EyesetError as error:
            cause = str(error).partition(". ")[0]
            warnings.warn(f"{cause}. Training goes on without that checkpoint.", stacklevel=1)

    def _restore(self) -> int:
        """A checkpoint that is missing or damaged is passed over."""
        try:
            tensors = load(self.path.read_bytes())
            if tensors.pop("checksum") != _checksum(tensors):
                return 0
        except (OSError, KeyError, SafetensorError):
            return 0
        done, cpu, gpu, state = _put_together(
            json.loads(tensors["outline"].numpy().tobytes()), tensors
        )
        torch.set_rng_state(cpu)
        if gpu is not None and torch.cuda.is_available():
            torch.cuda.set_rng_state(gpu)
        for name, part in self._parts.items():
            if isinstance(part, list):
                part[:] = state[name]
            elif isinstance(part, np.random.Generator):
                part.bit_generator.state = state[name]
            elif name in state:  # a finished run has no more need of its optimisers
                part.load_state_dict(state[name])
        return done


def _code() -> str:
    """Other code would not have reached the same state."""
    return f"{torch.__version__} {code_digest()}"


def _checksum(tensors: dict[str, torch.Tensor]) -> int:
    total = 0
    for name, tensor in sorted(tensors.items()):
        total = zlib.crc32(f"{name}{tensor.shape}{tensor.dtype}".encode(), total)
        total = zlib.crc32(tensor.flatten().view(torch.uint8).numpy().data, total)
    return total


def _state_of(part: Part) -> Any:
    if isinstance(part, np.random.Generator):
        return part.bit_generator.state
    return part if isinstance(part, list) else part.state_dict()


def _taken_apart(value: Any, tensors: dict[str, torch.Tensor]) -> Any:
    """`value` as JSON, with its tensors moved to `tensors`."""
    if isinstance(value, torch.Tensor):
        # Fused optimisers need their state laid out in memory as the weights are.
        tensors[name := str(len(tensors))] = value.detach().cpu().contiguous().clone()
        return {"tensor": name, "strides": value.stride()}
    if isinstance(value, dict):
        return {"pairs": [[key, _taken_apart(item, tensors)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        return [_taken_apart(item, tensors) for item in value]
    return value


def _put_together(value: Any, tensors: dict[str, torch.Tensor]) -> Any:
    match value:
        case {"tensor": name, "strides": strides}:
            saved = tensors[name]
            return torch.empty_strided(saved.shape, strides, dtype=saved.dtype).copy_(saved)
        case {"pairs": pairs}:
            return {key: _put_together(item, tensors) for key, item in pairs}
        case list():
            return [_put_together(item, tensors) for item in value]
    return value
