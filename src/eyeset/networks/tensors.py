"""Between arrays, tensors and files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch.nn import BatchNorm2d, Conv2d, Identity, Sequential
from torch.nn.utils import fuse_conv_bn_eval

WEIGHTS = "weights.safetensors"

_THREADS = torch.get_num_threads()


def batch_of(images: Sequence[np.ndarray]) -> torch.Tensor:
    """HxW or HxWxC arrays as one float tensor, N x C x H x W, channels last in memory."""
    stacked = np.stack([np.atleast_3d(image) for image in images])
    return torch.from_numpy(stacked).float().permute(0, 3, 1, 2)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's random numbers from `seed`, leaving the caller's as they were."""
    gpus = [torch.cuda.current_device()] if torch.cuda.is_available() else []
    with torch.random.fork_rng(devices=gpus):
        torch.manual_seed(seed)
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """For images that are worked on side by side: it scales better, and fixes the bytes."""
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(_THREADS)


def channels_last(network: torch.nn.Module) -> None:
    """The layout in which a CPU convolves fastest."""
    network.to(memory_format=torch.channels_last)


def without_norms(network: torch.nn.Module) -> torch.nn.Module:
    """A trained network with each batch norm folded into the convolution before it, in place."""
    for block in list(network.modules()):
        match list(block) if isinstance(block, Sequential) else None:
            case [Conv2d() as convolution, BatchNorm2d() as norm, *_]:
                block.add_module("0", fuse_conv_bn_eval(convolution, norm))
                block.add_module("1", Identity())
    return network


@torch.no_grad()
def blend(network: torch.nn.Module, other: torch.nn.Module, share: float) -> None:
    """Move `network`'s weights this share of the way to `other`'s."""
    for own, theirs in zip(network.parameters(), other.parameters(), strict=True):
        own.lerp_(theirs.to(own.device), share)


def save_weights(network: torch.nn.Module, folder: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(tensors))


def load_weights(network: torch.nn.Module, path: Path) -> None:
    network.load_state_dict(load_file(path))
    channels_last(network)
