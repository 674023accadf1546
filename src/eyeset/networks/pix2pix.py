"""The generator and discriminator of Putri et al."""

import torch
from torch import Tensor, nn

CONDITION_CHANNELS = 3


class Generator(nn.Module):
    """A U-Net that halves `size` down to one pixel. Its only noise is dropout."""

    def __init__(self, size: int, width: int, channels: int) -> None:
        super().__init__()
        widths = [width * min(2**level, 8) for level in range(size.bit_length() - 1)]
        last = len(widths) - 1
        self.down = nn.ModuleList(
            # Instance norm has nothing to average over at the 1x1 bottleneck.
            _halving(before, after, normalised=0 < level < last)
            for level, (before, after) in enumerate(
                zip([CONDITION_CHANNELS, *widths], widths, strict=False)
            )
        )
        self.up = nn.ModuleList(
            nn.Sequential(
                nn.ConvTranspose2d(
                    widths[level] * (1 if level == last else 2), widths[level - 1], 4, 2, 1
                ),
                _instance_norm(widths[level - 1]),
                nn.Dropout(0.5 if level > 2 else 0.0),  # the paper's first five, at 256 px
                nn.ReLU(),
            )
            for level in range(last, 0, -1)
        )
        self.out = nn.Sequential(nn.ConvTranspose2d(2 * width, channels, 4, 2, 1), nn.Sigmoid())
        self.apply(_initialise)

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for layer in self.down:
            features = layer(features)
            skips.append(features)
        for layer, skip in zip(self.up, skips[-2::-1], strict=True):
            features = torch.cat([layer(features), skip], 1)
        return self.out(features)


class Discriminator(nn.Module):
    """Scores each patch of an image, beside its mask, as real or generated."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _halving(CONDITION_CHANNELS + channels, width, normalised=False),
            *(_halving(width * 2**level, width * 2 ** (level + 1)) for level in range(3)),
            nn.Conv2d(8 * width, 1, 4, 1, 1),
        )
        self.apply(_initialise)

    def forward(self, condition: Tensor, image: Tensor) -> Tensor:
        return self.layers(torch.cat([condition, 2 * image - 1], 1))


def _instance_norm(channels: int) -> nn.Module:
    """One group a channel: the same sums as InstanceNorm2d, faster on channels-last tensors."""
    return nn.GroupNorm(channels, channels)


def _halving(before: int, after: int, normalised: bool = True) -> nn.Module:
    norm = _instance_norm(after) if normalised else nn.Identity()
    return nn.Sequential(nn.Conv2d(before, after, 4, 2, 1), norm, nn.LeakyReLU(0.2))


def _initialise(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d | nn.ConvTranspose2d):
        nn.init.normal_(module.weight, 0, 0.02)
