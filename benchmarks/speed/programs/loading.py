"""One DataLoader for both sides."""

import numpy as np
import torch
from torch.utils.data import DataLoader

_BATCH, _WORKERS = 32, 2


def shuffled_epoch(dataset, unpack):
    """Gives each row's id, and sums over a sparse grid of its image and its mask."""

    def collate(rows):
        ids, images, masks = zip(*map(unpack, rows), strict=True)
        return ids, torch.from_numpy(np.stack(images)), torch.from_numpy(np.stack(masks))

    def work():
        for ids, *stacks in DataLoader(
            dataset, _BATCH, shuffle=True, num_workers=_WORKERS, collate_fn=collate
        ):
            sums = (stack[:, ::16, ::16].flatten(1).sum(1).tolist() for stack in stacks)
            yield from zip(ids, *sums, strict=True)

    return work
