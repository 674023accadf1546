"""Training that survives a kill, and then ends on the same bytes as an unbroken run.

with Checkpoint(recipe, digests, network=network, optimiser=optimiser) as checkpoint:
    for step in checkpoint.steps(total):
        ...  # draw each batch from `step`, or from a Generator given as a part
    save_weights(network, folder)
"""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import JsonValue
from safetensors import SafetensorError
from safetensors.torch import load, save

from eyeset.datasets.cache import cache_home

SECONDS = 30.0  # between saves, unless saving itself would take over a twentieth of the time

# A list holds what JSON can, such as a learning curve.
Part = torch.nn.Module | torch.optim.Optimizer | np.random.Generator | list[Any]


def checkpoint_root() -> Path:
    """Outside every output, since those are replaced whole."""
    return cache_home() / "checkpoints"


class Checkpoint:
    """The state of `parts` and of torch's random numbers. It is deleted if the block succeeds.

    `recipe` is every parameter of the run, and `inputs` the digests of all that it reads.
    """

    def __init__(self, recipe: JsonValue, inputs: Sequence[str], **parts: Part) -> None:
        networks = [repr(part) for part in parts.values() if isinstance(part, torch.nn.Module)]
        key = json.dumps([recipe, inputs, [*parts], networks, version("eyeset")], sort_keys=True)
        self.path = (
            checkpoint_root() / hashlib.sha256(key.encode()).hexdigest()[:24] / "state.safetensors"
        )
        self._parts = parts

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            shutil.rmtree(self.path.parent, ignore_errors=True)

    def steps(self, total: int) -> Iterator[int]:
        """The steps of `range(total)` that are still to do. State is saved between them."""
        first, due = self._restore(), time.monotonic() + SECONDS
        if first:
            print(f"Resuming at step {first:,} of {total:,}, from {self.path}", file=sys.stderr)
        for step in range(first, total):
            yield step
            if (now := time.monotonic()) >= due:
                self._save(step + 1)
                due = time.monotonic() + (SECONDS and max(SECONDS, 20 * (time.monotonic() - now)))

    def _save(self, done: int) -> None:
        tensors: dict[str, torch.Tensor] = {}
        state = {name: _state_of(part) for name, part in self._parts.items()}
        gpu = torch.cuda.get_rng_state() if torch.cuda.is_initialized() else None
        outline = json.dumps(_taken_apart([done, torch.get_rng_state(), gpu, state], tensors))
        tensors["outline"] = torch.frombuffer(bytearray(outline.encode()), dtype=torch.uint8)
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = self.path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(save(tensors))
        partial.replace(self.path)

    def _restore(self) -> int:
        try:
            tensors = load(self.path.read_bytes())
        except (FileNotFoundError, SafetensorError):  # a power cut can leave one unwritten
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
            else:
                part.load_state_dict(state[name])
        return done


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
