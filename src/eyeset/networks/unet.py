"""A small U-Net that segments eyes."""

from collections.abc import Collection
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from eyeset.eye.regions import REGIONS

STRIDE = 32  # an input's sides are multiples of this


class UNet(nn.Module):
    """Images of any brightness to logits for the four labels.

    It never predicts a region outside `regions`, since it was shown none.
    """

    def __init__(self, channels: int, width: int, regions: Collection[str]) -> None:
        super().__init__()
        widths = [width * factor for factor in (1, 2, 3, 4, 4)]
        # Every level starts with a stride, so none pays for convolutions at full size.
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(before, after, stride=2), _convolution(after, after))
            for before, after in pairwise([channels, *widths])
        )
        self.up = nn.ModuleList(
            _convolution(deep + skip, skip) for deep, skip in pairwise(reversed(widths))
        )
        self.head = nn.Conv2d(width, 1 + len(REGIONS), 1)
        unseen = [0.0, *(0.0 if region in regions else -1e4 for region in REGIONS)]
        self.unseen = torch.tensor(unseen).view(1, -1, 1, 1)

    def forward(self, images: Tensor) -> Tensor:
        # In logs, a dark frame looks like a bright one, and a glint does not swamp the rest.
        logs = (images.clamp(min=0) + 8).log()
        logs = logs - logs.mean((2, 3), keepdim=True)
        features, skips = logs / (logs.square().mean((1, 2, 3), keepdim=True).sqrt() + 0.02), []
        for layer in self.down:
            features = layer(features)
            skips.append(features)
        for layer, skip in zip(self.up, skips[-2::-1], strict=True):
            features = layer(torch.cat([interpolate(features, scale_factor=2), skip], 1))
        return interpolate(self.head(features) + self.unseen, scale_factor=2, mode="bilinear")


def _convolution(before: int, after: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
    )
