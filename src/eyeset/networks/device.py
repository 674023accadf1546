"""Where a network runs."""

import torch


def best_device() -> torch.device:
    """The GPU where there is one. An empty CUDA_VISIBLE_DEVICES keeps to the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on a GPU that has it, which needs no loss scaling. The CPU keeps float32."""
    wanted = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted)
