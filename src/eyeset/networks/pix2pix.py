"""The generator and discriminator of Putri et al., and a second generator for fine detail.

A condition is three planes for the mask. A guided one has three more, and then its guide: a rough
image, from -1 to 1, that the generator corrects rather than draws anew.
"""

from contextvars import ContextVar
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

_MASK_PLANES, _GUIDE = 3, 6  # how many planes the mask has, and the first of a guide's

# Torch's own stream is one for all threads, so a thread that paints brings a generator.
NOISE: ContextVar[torch.Generator | None] = ContextVar("noise", default=None)


class _Dropout(nn.Module):
    """Drops half, in training and in use alike."""

    def forward(self, features: Tensor) -> Tensor:
        return features * torch.empty_like(features).bernoulli_(0.5, generator=NOISE.get()) * 2


class Generator(nn.Module):
    """A U-Net that halves `size` down to one pixel. Its only noise is dropout."""

    def __init__(self, size: int, width: int, channels: int, guided: bool = False) -> None:
        super().__init__()
        widths = [width * min(2**level, 8) for level in range(size.bit_length() - 1)]
        last = len(widths) - 1
        self.down = nn.ModuleList(
            # Instance norm has nothing to average over at the 1x1 bottleneck.
            _halving(before, after, normalised=0 < level < last)
            for level, (before, after) in enumerate(
                pairwise([_GUIDE + channels if guided else _MASK_PLANES, *widths])
            )
        )
        self.up = nn.ModuleList(
            nn.Sequential(
                nn.ConvTranspose2d(
                    widths[level] * (1 if level == last else 2), widths[level - 1], 4, 2, 1
                ),
                _instance_norm(widths[level - 1]),
                _Dropout() if level > 2 else nn.Identity(),  # the paper's first five, at 256 px
                nn.ReLU(),
            )
            for level in range(last, 0, -1)
        )
        self.out = nn.ConvTranspose2d(2 * width, channels, 4, 2, 1)
        self.apply(_initialise)
        if guided:
            nn.init.zeros_(self.out.weight)

    def forward(self, condition: Tensor) -> Tensor:
        return _image(self.out(_through(self.down, self.up, condition)), condition)


class Refiner(nn.Module):
    """Adds edges, lashes and grain to an enlarged image.

    It has no normalisation, so what it learns on small crops holds for a frame of any size.
    """

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        widths = [_GUIDE + channels, width, 2 * width, 4 * width]
        self.down = nn.ModuleList(_halving(*pair, normalised=False) for pair in pairwise(widths))
        self.down[-1].extend([nn.Conv2d(4 * width, 4 * width, 3, 1, 1), nn.LeakyReLU(0.2)])  # type: ignore[operator]
        self.up = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(4 * width, after, 3, 1, 1),
                nn.LeakyReLU(0.2),
                nn.Upsample(scale_factor=2, mode="bilinear"),
            )
            for after in (2 * width, width)
        )
        self.fine = nn.Sequential(nn.Conv2d(2 * width, width, 3, 1, 1), nn.LeakyReLU(0.2))
        self.out = nn.Conv2d(width, channels + 1, 3, 1, 1)
        self.apply(_keep_variance)
        nn.init.zeros_(self.out.weight)

    def forward(self, condition: Tensor) -> Tensor:
        height, width = condition.shape[2:]
        padded = pad(condition, (0, -width % 8, 0, -height % 8), "replicate").contiguous(
            memory_format=torch.channels_last
        )
        half = self.out(self.fine(_through(self.down, self.up, padded)))
        full = nn.functional.interpolate(half.contiguous(), scale_factor=2, mode="bilinear")[
            ..., :height, :width
        ]
        noise = torch.empty_like(full[:, -1:]).normal_(generator=NOISE.get())
        grain = 0.1 * (0.3 + full[:, -1:]) * noise
        return _image(full[:, :-1] + grain, condition)


class Discriminator(nn.Module):
    """Scores each patch of an image, beside its condition, as real or generated."""

    def __init__(self, width: int, channels: int, guided: bool = False) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _halving(
                (_GUIDE + channels if guided else _MASK_PLANES) + channels, width, normalised=False
            ),
            *(_halving(width * 2**level, width * 2 ** (level + 1)) for level in range(3)),
            nn.Conv2d(8 * width, 1, 4, 1, 1),
        )
        self.apply(_initialise)

    def forward(self, condition: Tensor, image: Tensor) -> Tensor:
        return self.layers(torch.cat([condition, 2 * image - 1], 1))


class DetailDiscriminator(nn.Module):
    """Scores small patches by what they add to their guide, much amplified."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        widths = [_GUIDE + 2 * channels, width, 2 * width, 4 * width]
        self.layers = nn.Sequential(
            *(_halving(*pair, normalised=False) for pair in pairwise(widths)),
            nn.Conv2d(4 * width, 1, 3, 1, 1),
        )
        self.apply(_keep_variance)

    def forward(self, condition: Tensor, image: Tensor) -> Tensor:
        detail = 2 * image - 1 - condition[:, _GUIDE:]
        return self.layers(torch.cat([condition, 10 * detail], 1))


def _through(down: nn.ModuleList, up: nn.ModuleList, features: Tensor) -> Tensor:
    skips = []
    for layer in down:
        features = layer(features)
        skips.append(features)
    for layer, skip in zip(up, skips[-2::-1], strict=True):
        features = torch.cat([layer(features), skip], 1)
    return features


def _image(logits: Tensor, condition: Tensor) -> Tensor:
    guide = condition[:, _GUIDE:]
    return (logits + ((guide + 1) / 2).logit(0.01) if guide.numel() else logits).sigmoid()


def _instance_norm(channels: int) -> nn.Module:
    """One group a channel: the same sums as InstanceNorm2d, faster on channels-last tensors."""
    return nn.GroupNorm(channels, channels)


def _halving(before: int, after: int, normalised: bool = True) -> nn.Sequential:
    norm = _instance_norm(after) if normalised else nn.Identity()
    return nn.Sequential(nn.Conv2d(before, after, 4, 2, 1), norm, nn.LeakyReLU(0.2))


def _initialise(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d | nn.ConvTranspose2d):
        nn.init.normal_(module.weight, 0, 0.02)


def _keep_variance(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d):
        nn.init.kaiming_normal_(module.weight, 0.2)
