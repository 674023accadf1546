"""Where a network runs."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch

_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and WSL's


def has_gpu() -> bool:
    """Torch takes seconds to import, so it is asked only where there is a driver."""
    driver = any(Path(path).exists() for path in _DRIVERS) or shutil.which("nvidia-smi")
    return bool(driver) and best_device().type == "cuda"


def best_device() -> "torch.device":
    """The GPU where there is one. An empty CUDA_VISIBLE_DEVICES keeps to the CPU."""
    import torch

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: "torch.device") -> "torch.autocast":
    """bfloat16 on a GPU that has it, which needs no loss scaling. Any other keeps float32."""
    import torch

    wanted = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted)
