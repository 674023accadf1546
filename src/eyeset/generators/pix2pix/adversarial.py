"""The training loop."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch.nn.functional import l1_loss, softplus

from eyeset.generators.pix2pix.condition import condition
from eyeset.networks.pix2pix import Discriminator, Generator
from eyeset.networks.tensors import batch_of, channels_last
from eyeset.steps.frames import Frame
from eyeset.steps.parallel import progress

L1_WEIGHT = 100


def contest(
    generator: Generator,
    discriminator: Discriminator,
    frames: Iterator[Frame],
    steps: int,
    batch: int,
    learning_rate: float,
) -> list[float]:
    """Train the two against each other. Returns the generator's L1 error at each step."""
    optimisers = []
    for network in (generator, discriminator):
        channels_last(network)
        optimisers.append(
            torch.optim.Adam(network.parameters(), learning_rate, betas=(0.5, 0.99), fused=True)
        )
    errors = []
    for step in progress(range(steps), "fit pix2pix"):
        images, possible = zip(*islice(frames, batch), strict=True)
        real, masks = batch_of(images) / 255, batch_of([condition(p) for p in possible])
        fake = generator(masks)

        discriminator.requires_grad_(False)
        error = l1_loss(fake, real)
        (softplus(-discriminator(masks, fake)).mean() + L1_WEIGHT * error).backward()
        discriminator.requires_grad_(True)
        scores = discriminator(torch.cat([masks, masks]), torch.cat([real, fake.detach()]))
        (softplus(-scores[:batch]).mean() + softplus(scores[batch:]).mean()).div(2).backward()

        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * min(1, 2 * (1 - step / steps))
            optimiser.step()
            optimiser.zero_grad()
        errors.append(error.item())
    return errors


def cropped_and_flipped(frame: Frame, size: int, rng: np.random.Generator) -> Frame:
    top, left = rng.integers(0, len(frame[1]) - size + 1, 2)
    image, possible = (plane[top : top + size, left : left + size] for plane in frame)
    return (cv2.flip(image, 1), cv2.flip(possible, 1)) if rng.random() < 0.5 else (image, possible)
