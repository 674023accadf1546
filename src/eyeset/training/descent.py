"""The training loop."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from pydantic import JsonValue
from torch import Tensor

from eyeset.errors import EyesetError
from eyeset.networks.architectures import Network
from eyeset.networks.checkpoints import Checkpoint
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.muon import Muon
from eyeset.networks.tensors import batch_of, channels_last
from eyeset.steps.frames import Frame
from eyeset.steps.parallel import parallel_map
from eyeset.training.loss import segmentation_loss
from eyeset.training.schedule import Schedule

_WEIGHT_DECAY = 0.05
_CHECK_BATCH = 8


def descend(
    network: Network,
    batch_at: Callable[[int], Sequence[Frame]],
    held_out: Sequence[Frame],
    schedule: Schedule,
    learning_rate: float,
    run: JsonValue,
) -> None:
    """Train `network`, and add to the schedule's curve its loss on `held_out`.

    `run` is all that tells this run from another. Stopped, it goes on from its checkpoint.
    """
    device, mode = best_device(), network.training

    def loss_on(some: Sequence[Frame]) -> Tensor:
        images, possible = zip(*some, strict=True)
        with mixed_precision(device):
            logits = network(batch_of(images).to(device))
        return segmentation_loss(logits, torch.from_numpy(np.stack(possible)).to(device))

    @torch.no_grad()
    def held_out_loss() -> float:
        network.eval()
        parts = [held_out[at : at + _CHECK_BATCH] for at in range(0, len(held_out), _CHECK_BATCH)]
        total = sum(len(part) * loss_on(part).item() for part in parts)
        network.train(mode)
        return total / len(held_out)

    channels_last(network.to(device))
    muon, adam = _optimisers(network)
    curve, losses = schedule.curve, list[float]()
    with Checkpoint(
        run, [], network=network, muon=muon, adam=adam, curve=curve, losses=losses
    ) as checkpoint:
        batches: Iterator[Sequence[Frame]] | None = None
        for done in checkpoint.steps(schedule.most):
            if (step := done + 1) > schedule.end:
                break
            # They are made ahead, so that the network never waits for one.
            batches = batches or iter(
                parallel_map(batch_at, range(step, schedule.most + 1), "train")
            )
            loss = loss_on(next(batches))
            if not loss.isfinite():
                raise EyesetError(f"Training diverged. Lower `learning_rate` from {learning_rate}.")
            loss.backward()
            for optimiser in (muon, adam):
                optimiser.param_groups[0]["lr"] = learning_rate * schedule.rate(step)
                optimiser.step()
                optimiser.zero_grad()
            losses.append(loss.item())
            if schedule.checks_at(step):
                point = {"step": step, "loss": round(float(np.mean(losses)), 4)}
                curve.append(point | ({"val_loss": round(held_out_loss(), 4)} if held_out else {}))
                losses.clear()


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the hidden convolutions, and AdamW for the first, the last and the norms."""
    weights = list(network.parameters())
    hidden = [weight.ndim == 4 and min(weight.shape[:2]) > 4 for weight in weights]
    chosen, rest = (
        [weight for weight, kind in zip(weights, hidden, strict=True) if kind == wanted]
        for wanted in (True, False)
    )
    return [Muon(chosen, _WEIGHT_DECAY), torch.optim.AdamW(rest, weight_decay=0, fused=True)]
