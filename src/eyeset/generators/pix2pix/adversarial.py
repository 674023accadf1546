"""One generator and its discriminator, trained against each other."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.functional import l1_loss, softplus

from eyeset.generators.pix2pix.lessons import Pair
from eyeset.networks.checkpoints import Part
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.tensors import batch_of, channels_last


@dataclass
class Contest:
    generator: nn.Module
    discriminator: nn.Module
    pair: Callable[[np.random.Generator], Pair]
    batch: int
    learning_rate: float
    l1_weight: float
    rounds: int = 1  # for each call of `advance`

    def __post_init__(self) -> None:
        self.device, self.networks = (
            best_device(),
            nn.ModuleList([self.generator, self.discriminator]),
        )
        channels_last(self.networks.to(self.device))
        self.optimiser = torch.optim.Adam(self.networks.parameters(), betas=(0.5, 0.99), fused=True)
        self.errors: list[float] = []  # the generator's latest, in grey levels

    def parts(self, name: str) -> dict[str, Part]:
        """All that a checkpoint must hold."""
        return {
            name: self.networks,
            f"{name} optimiser": self.optimiser,
            f"{name} errors": self.errors,
        }

    def advance(self, done: float, rng: np.random.Generator) -> None:
        """`done` is the share of the fit so far: the rate falls to zero over its second half."""
        self.optimiser.param_groups[0]["lr"] = self.learning_rate * min(1, 2 * (1 - done))
        for _ in range(self.rounds):
            self._round(rng)

    def _round(self, rng: np.random.Generator) -> None:
        conditions, images = zip(*(self.pair(rng) for _ in range(self.batch)), strict=True)
        condition, real = (
            batch_of(conditions).to(self.device),
            batch_of(images).to(self.device) / 255,
        )

        self.discriminator.requires_grad_(False)
        with mixed_precision(self.device):
            fake = self.generator(condition).float()
            error = l1_loss(fake, real)
            loss = softplus(-self.discriminator(condition, fake)).mean() + self.l1_weight * error
        loss.backward()

        self.discriminator.requires_grad_(True)
        with mixed_precision(self.device):
            scores = self.discriminator(
                torch.cat([condition] * 2), torch.cat([real, fake.detach()])
            )
            loss = softplus(-scores[: self.batch]).mean() + softplus(scores[self.batch :]).mean()
        (loss / 2).backward()

        self.optimiser.step()
        self.optimiser.zero_grad()
        self.errors[:] = [*self.errors[-49:], 255 * error.item()]
