"""The networks whose features FID and KID compare."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from torch import nn

from eyeset.errors import EyesetError
from eyeset.networks.device import best_device
from eyeset.networks.tensors import batch_of, channels_last, load_weights, seeded

INCEPTION = "timm/inception_v3.tv_in1k"

_MEAN, _DEVIATION = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)
_STANDARDISED = (np.arange(256, dtype=np.float32)[:, None, None] / 255 - _MEAN) / _DEVIATION


def downloaded_inception() -> Path:
    """The weights' file, from the Hugging Face cache once it has been fetched."""
    _inception()  # a missing package is reported before any download
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(INCEPTION, "model.safetensors"))
    except Exception as error:  # the hub's client has no one class for a failure
        raise EyesetError(
            f"Could not download {INCEPTION}: {str(error).splitlines()[0]} Give a copy of its "
            "model.safetensors with --weights, or use --network untrained."
        ) from None


class Features:
    """Inception v3's 2,048 pooled features; or, with no weights, an untrained network's 256."""

    def __init__(self, weights: Path | None) -> None:
        self._network, self._device = _inception() if weights else _untrained(), best_device()
        if weights:
            try:
                load_weights(self._network, weights)
            except (RuntimeError, SafetensorError):
                raise EyesetError(
                    f"{weights} is not the model.safetensors of {INCEPTION}."
                ) from None
            self._network.fc = nn.Identity()
        channels_last(self._network.to(self._device).eval())

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """Of uint8 RGB images, 299 px square."""
        batch = batch_of([cv2.LUT(image, _STANDARDISED) for image in images])
        with torch.inference_mode():
            return self._network(batch.to(self._device)).cpu().numpy()


def _inception() -> nn.Module:
    try:
        import timm
    except ImportError:
        raise EyesetError(
            "Inception needs timm: in eyeset's folder, run pip install '.[networks]'. "
            "Or use --network untrained."
        ) from None
    return timm.create_model("inception_v3")


def _untrained() -> nn.Module:
    layers = []
    with seeded(0):
        for before, after in pairwise([3, 16, 32, 64, 128, 256]):
            layers += [convolution := nn.Conv2d(before, after, 3, 2), nn.ReLU()]
            nn.init.kaiming_normal_(convolution.weight)
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())
