"""The training loop."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from eyeset.errors import EyesetError
from eyeset.networks.architectures import Network
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.muon import Muon
from eyeset.networks.tensors import batch_of, channels_last
from eyeset.steps.frames import Frame
from eyeset.steps.parallel import progress
from eyeset.training.loss import segmentation_loss
from eyeset.training.schedule import Schedule

_WEIGHT_DECAY = 0.05


def descend(
    network: Network,
    frames: Iterator[Frame],
    held_out: Sequence[Frame],
    schedule: Schedule,
    batch: int,
    learning_rate: float,
) -> list[dict[str, float]]:
    """Train `network`. Returns its learning curve. `held_out` is what the schedule watches."""
    device = best_device()

    def loss_on(some: Sequence[Frame]) -> Tensor:
        images, possible = zip(*some, strict=True)
        with mixed_precision(device):
            logits = network(batch_of(images).to(device))
        return segmentation_loss(logits, torch.from_numpy(np.stack(possible)).to(device))

    @torch.no_grad()
    def held_out_loss() -> float:
        network.eval()
        parts = [held_out[at : at + batch] for at in range(0, len(held_out), batch)]
        total = sum(len(part) * loss_on(part).item() for part in parts)
        network.train()
        return total / len(held_out)

    channels_last(network.to(device).train())
    optimisers = _optimisers(network)
    curve, losses = [], []
    for step in progress(range(1, schedule.end + 1), "train"):
        loss = loss_on(list(islice(frames, batch)))
        if not loss.isfinite():
            raise EyesetError(f"Training diverged. Lower `learning_rate` from {learning_rate}.")
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * schedule.rate(step)
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item())
        if schedule.checks_at(step):
            point = {"step": step, "loss": round(float(np.mean(losses)), 4)}
            if held_out:
                point["val_loss"] = round(held_out_loss(), 4)
            curve.append(point)
            schedule.observe(step, point.get("val_loss", point["loss"]))
            losses = []
        if step == schedule.end:
            break
    return curve


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the hidden convolutions, and AdamW for the first, the last and the norms."""
    weights = list(network.parameters())
    hidden = [weight.ndim == 4 and min(weight.shape[:2]) > 4 for weight in weights]
    chosen, rest = (
        [weight for weight, kind in zip(weights, hidden, strict=True) if kind == wanted]
        for wanted in (True, False)
    )
    return [Muon(chosen, _WEIGHT_DECAY), torch.optim.AdamW(rest, weight_decay=0, fused=True)]
