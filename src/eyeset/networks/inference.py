"""Any trained segmentation network's forward pass, in torch."""

from collections.abc import Sequence

import numpy as np
import torch

from eyeset.networks.architectures import Network, nested
from eyeset.networks.design import Design, Weights
from eyeset.networks.device import best_device, mixed_precision
from eyeset.networks.tensors import batch_of, channels_last, one_thread, without_norms


class Inference:
    """From uint8 views to their nested chances."""

    def __init__(self, weights: Weights, design: Design) -> None:
        with torch.random.fork_rng(devices=[]):
            network = Network(design)
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        self._device = best_device()
        self._network = without_norms(network.eval()).to(self._device)
        channels_last(self._network)

    def __call__(self, views: Sequence[np.ndarray]) -> list[np.ndarray]:
        with one_thread(), torch.inference_mode():
            with mixed_precision(self._device):
                logits = self._network(batch_of(views).to(self._device))
            chances = nested(logits.softmax(1))
            return list(chances.permute(0, 2, 3, 1).contiguous().cpu().numpy())
