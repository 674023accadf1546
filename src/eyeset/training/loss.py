"""A loss for masks that leave some regions unknown."""

import torch
from torch import Tensor

from eyeset.networks.architectures import nested


def segmentation_loss(logits: Tensor, possible: Tensor) -> Tensor:
    """Cross-entropy and Dice, neither of which blames a label that the mask leaves possible.

    `possible` is N x H x W, with a bit for each label.
    """
    bits = torch.tensor([1, 2, 4, 8], dtype=torch.uint8, device=logits.device).view(1, 4, 1, 1)
    chances = logits.contiguous().softmax(1)
    allowed = chances * (possible[:, None] & bits).clamp(max=1)
    right = allowed.sum(1, keepdim=True) + 1e-7
    # Where several labels are possible, the network's own shares among them are the target.
    eye, target = nested(chances), nested(allowed.detach() / right.detach())
    overlap, area = (eye * target).sum((2, 3)), eye.sum((2, 3)) + target.sum((2, 3))
    return 1 - ((2 * overlap + 8) / (area + 8)).mean() - 2 * right.log().mean()
