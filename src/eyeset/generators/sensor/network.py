"""A small network on top of the Wiener filter, trained on the iris code's own phase."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eyeset.eye.alignment import standardised
from eyeset.eye.code import log_gabor
from eyeset.generators.sensor.method import Method, Textures, Weights
from eyeset.generators.sensor.wiener import Wiener

if TYPE_CHECKING:
    import torch

_FLOOR = 30.0  # under that spread: higher favours agreement, lower favours unlike strangers
_BATCH, _RATE, _DECAY = 8, 0.01, 0.05


@dataclass(frozen=True)
class Network(Method):
    """It is rewarded for the bits that come out as the gallery's, and not for pixels."""

    name = "network"

    steps: int
    seed: int

    def fit(self, probes: Textures, gallery: Textures) -> Weights:
        import torch

        from eyeset.networks.restorer import Restorer
        from eyeset.networks.tensors import seeded

        weights = Wiener().fit(probes, gallery)
        planes = _planes(weights, probes)
        wanted, both = map(torch.from_numpy, (gallery.values, probes.valid & gallery.valid))
        with seeded(self.seed):
            network = Restorer()
            batches = torch.randint(len(planes), (self.steps, _BATCH))
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY)
        for step, batch in enumerate(batches):
            rate = np.interp(step + 0.5, (0, 0.25 * self.steps, self.steps), (0, _RATE, 0))
            optimiser.param_groups[0]["lr"] = float(rate)
            mirror = [-1] * (step % 2)
            made = network(planes[batch].flip(mirror)).flip(mirror)
            optimiser.zero_grad()
            _loss(*(_soft_bits(each, both[batch]) for each in (made, wanted[batch]))).backward()
            optimiser.step()
        return weights | {name: value.numpy() for name, value in network.state_dict().items()}

    @staticmethod
    def carry(weights: Weights, probes: Textures) -> np.ndarray:
        import torch

        from eyeset.networks.restorer import Restorer

        network = Restorer()
        network.load_state_dict(
            {name: torch.tensor(weights[name]) for name in network.state_dict()}
        )
        with torch.no_grad():
            return torch.cat([network(part) for part in _planes(weights, probes).split(32)]).numpy()


def _planes(weights: Weights, probes: Textures) -> "torch.Tensor":
    import torch

    filtered = standardised(Wiener.carry(weights, probes))
    return torch.from_numpy(np.stack([filtered, *probes], 1, dtype=np.float32))


def _loss(own: "torch.Tensor", true: "torch.Tensor") -> "torch.Tensor":
    """Agreement with the true code, in units of how far a stranger's would agree by chance.

    A stranger's code has the true codes' spectrum and any phase, so that spread is known.
    """
    import torch

    spectrum, usual = (torch.fft.rfft2(bits).abs().square() for bits in (own, true))
    chance = (spectrum * usual.mean(0)).mean()
    agreement = (own * true).sum((1, 2, 3)).mean()
    return (
        -agreement.clamp(min=1e-3).log()
        + 0.5 * (chance + _FLOOR * spectrum.mean() * usual.mean()).log()
    )


def _soft_bits(textures: "torch.Tensor", valid: "torch.Tensor") -> "torch.Tensor":
    """The iris code, with a slope where it has a step."""
    import torch

    gain = torch.from_numpy(log_gabor(textures.shape[-1]))
    response = torch.fft.ifft(torch.fft.fft(textures) * gain) * valid
    parts = torch.stack([response.real, response.imag], 1)
    return torch.tanh(parts / (parts.square().mean((1, 2, 3), keepdim=True) + 1e-9).sqrt())
