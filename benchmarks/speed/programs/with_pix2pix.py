"""Putri et al.'s generator, 256 pixels a side and 64 channels wide, with random weights."""

import numpy as np
import torch

from eyeset.eye.picture import encode
from eyeset.networks.pix2pix import Generator

_BATCH = 8


def render(path, channels):
    masks = torch.from_numpy(np.load(path)["masks"])
    network = Generator(256, 64, channels).eval().to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def work():
        for batch in masks.split(_BATCH):
            planes = (batch[..., None] == torch.arange(1, 4)).float().permute(0, 3, 1, 2)
            for image in (255 * network(planes)).byte().permute(0, 2, 3, 1).squeeze(3).numpy():
                yield (encode(np.ascontiguousarray(image), 90 if channels == 3 else None).hex(),)

    return work
