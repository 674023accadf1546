"""The loss and the training loop."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from eyeset.networks.tensors import batch_of, channels_last
from eyeset.networks.unet import UNet
from eyeset.steps.frames import Frame
from eyeset.steps.parallel import progress

_CURVE_POINTS = 20
_BITS = torch.tensor([1, 2, 4, 8], dtype=torch.uint8).view(1, 4, 1, 1)


def segmentation_loss(logits: Tensor, possible: Tensor) -> Tensor:
    """Cross-entropy and Dice, neither of which blames a label that the mask leaves possible.

    `possible` is N x H x W, with a bit for each label.
    """
    chances = logits.contiguous().softmax(1)
    allowed = chances * (possible[:, None] & _BITS).bool()
    right = allowed.sum(1, keepdim=True) + 1e-7
    # Where several labels are possible, the network's own shares among them are the target.
    target = (allowed / right).detach()[:, 1:]
    overlap, area = (chances[:, 1:] * target).sum((2, 3)), (chances[:, 1:] + target).sum((2, 3))
    return 1 - ((2 * overlap + 1) / (area + 1)).mean() - right.log().mean()


def descend(
    network: UNet,
    frames: Iterator[Frame],
    held_out: Sequence[Frame],
    steps: int,
    batch: int,
    learning_rate: float,
) -> list[dict[str, float]]:
    """Train `network`. Returns its learning curve; `held_out` has no other effect."""

    def loss_on(some: Sequence[Frame]) -> Tensor:
        images, possible = zip(*some, strict=True)
        return segmentation_loss(network(batch_of(images)), torch.from_numpy(np.stack(possible)))

    channels_last(network)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    curve, losses = [], []
    for step in progress(range(1, steps + 1), "train"):
        warming, cooling = min(1, 10 * step / steps), min(1, 1.5 * (1 - (step - 1) / steps))
        optimiser.param_groups[0]["lr"] = learning_rate * warming * cooling
        loss = loss_on(list(islice(frames, batch)))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step == steps or step % -(-steps // _CURVE_POINTS) == 0:
            curve.append({"step": step, "loss": round(float(np.mean(losses)), 4)})
            losses = []
            if held_out:
                with torch.no_grad():
                    network.eval()
                    parts = [held_out[at : at + batch] for at in range(0, len(held_out), batch)]
                    total = sum(len(part) * loss_on(part).item() for part in parts)
                    curve[-1]["val_loss"] = round(total / len(held_out), 4)
                    network.train()
    return curve
