"""A small U-Net, shaped for the CPU: most of its weights are where the pixels are few."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate

_WIDTHS = (1, 2, 4, 6, 8)
_RESIDUALS = (0, 1, 1, 2, 1)


class UNet(nn.Module):
    """Standardised images to logits."""

    def __init__(self, channels: int, width: int, classes: int) -> None:
        super().__init__()
        widths = [width * factor for factor in _WIDTHS]
        # Every level starts with a stride, so none pays for convolutions at full size.
        self.down = nn.ModuleList(
            nn.Sequential(
                _convolution(before, after, side=4, stride=2),
                *(_Residual(after) for _ in range(residuals)),
            )
            for (before, after), residuals in zip(
                pairwise([channels + 1, *widths]), _RESIDUALS, strict=True
            )
        )
        rising = list(pairwise(reversed(widths)))
        self.narrow = nn.ModuleList(nn.Conv2d(deep, skip, 1, bias=False) for deep, skip in rising)
        self.up = nn.ModuleList(_convolution(skip, skip) for _, skip in rising)
        self.head = nn.Conv2d(width, classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        features, skips = torch.cat([images, _local_contrast(images)], 1), []
        features = features.contiguous(memory_format=torch.channels_last)
        for layer in self.down:
            features = layer(features)
            skips.append(features)
        for narrow, layer, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            features = layer(_enlarged(narrow(features), 2) + skip)
        return _enlarged(self.head(features).contiguous(), 2)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = _convolution(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


def _convolution(before: int, after: int, side: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, side, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
    )


def _local_contrast(images: Tensor) -> Tensor:
    """Grey, scaled to its neighbourhood: an eye in shadow shows as plainly as a lit one."""

    def nearby(plane: Tensor) -> Tensor:
        return _enlarged(avg_pool2d(avg_pool2d(plane, 8), 3, 1, 1, count_include_pad=False), 8)

    grey = sum(images.unbind(1), torch.tensor(0))[:, None] / images.shape[1]
    detail = grey - nearby(grey)
    return (detail / (2 * nearby(detail.abs()) + 0.03)).clamp(-3, 3)


def _enlarged(features: Tensor, factor: int) -> Tensor:
    return interpolate(features, scale_factor=factor, mode="bilinear")
