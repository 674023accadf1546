"""Fresh pupil sizes in every epoch, for a torch DataLoader."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.schema import TRAINING
from eyeset.errors import EyesetError
from eyeset.eye.sample import Sample
from eyeset.generators.dilation.tissue import Stretch, Tissue


def arrays(sample: Sample) -> dict[str, Any]:
    """What torch's default collation can stack."""
    known = {"mask": sample.mask} if sample.labels else {}
    return {"id": sample.id, "image": sample.image, **known}


@dataclass(frozen=True)
class Dilated:
    """A map-style dataset that dilates `share` of the training eyes anew on each read.

    It draws from torch's generator, which a DataLoader seeds for every worker and epoch.
    Rows in `val` or `test`, and rows with no pupil, come as they are. No model runs in the
    workers: give a set without masks to `eyeset label` first.
    """

    dataset: Dataset
    ratio: tuple[float, float] = (0.2, 0.7)
    share: float = 1.0
    stretch: Stretch = "linear"
    transform: Callable[[Sample], Any] = arrays

    def __post_init__(self) -> None:
        if not (0 < self.ratio[0] <= self.ratio[1] < 1 and 0 <= self.share <= 1):
            raise EyesetError(
                f"`ratio` is a range between 0 and 1, lower bound first, and `share` is at most 1; "
                f"not {self.ratio} and {self.share}."
            )

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, position: int) -> Any:
        import torch

        sample, (low, high) = self.dataset[position], self.ratio
        chance, place = torch.rand(2).tolist()
        if chance < self.share and sample.split in TRAINING and sample.geometry.ring():
            sample = Tissue(sample).dilated(low + place * (high - low), stretch=self.stretch)
        return self.transform(sample)
