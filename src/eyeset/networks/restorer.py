"""A small network that mends an iris strip's texture, and fades it where it cannot."""

import torch
from torch import nn
from torch.nn import functional

_WIDTH = 12
_WRAP = 20  # columns: the network's reach round the iris


class Restorer(nn.Module):
    """Takes N x 3 x rows x columns: a filtered texture, the plain one, and their validity.

    It starts as the identity on the first. It sees too little at once to learn anyone's iris.
    """

    def __init__(self) -> None:
        super().__init__()
        last = nn.Conv2d(_WIDTH, 2, 3, padding=1)
        nn.init.zeros_(last.weight)
        self.layers = nn.Sequential(
            nn.Conv2d(4, _WIDTH, (3, 5), stride=(1, 2), padding=(1, 2)),
            nn.ReLU(),
            nn.Conv2d(_WIDTH, _WIDTH, 3, padding=2, dilation=2),
            nn.ReLU(),
            nn.Conv2d(_WIDTH, _WIDTH, 3, padding=(1, 4), dilation=(1, 4)),
            nn.ReLU(),
            last,
        )

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        depth = torch.linspace(-1, 1, planes.shape[2])[:, None].expand_as(planes[:, :1])
        wrapped = functional.pad(torch.cat([planes, depth], 1), (_WRAP, _WRAP, 0, 0), "circular")
        coarse = self.layers(wrapped.contiguous(memory_format=torch.channels_last))
        fine = functional.interpolate(coarse, wrapped.shape[2:], mode="bilinear")
        change, trust = fine[..., _WRAP:-_WRAP].unbind(1)
        return (planes[:, 0] + change) * 2 * torch.sigmoid(trust)
