"""Muon (Jordan et al., 2024) for convolutions. Torch's own takes only 2D weights."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Momentum whose every direction is stepped along equally, scaled to AdamW's learning rate."""

    def __init__(self, weights: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                ahead = weight.grad.lerp(momentum, _MOMENTUM).flatten(1)
                update = _orthogonal(ahead).view(weight.shape)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update, alpha=0.2 * group["lr"] * max(ahead.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values near 1. The iteration runs on its small Gram matrix."""
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    gram = matrix @ matrix.T
    factor = identity = torch.eye(len(gram), device=gram.device)
    for _ in range(4):
        step = a * identity + b * gram + c * gram @ gram
        factor, gram = step @ factor, step @ gram @ step
    return factor @ matrix
