"""The example step of docs/architecture.md."""

from pydantic import Field

from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.steps.kinds import Transform


class Mirror(Transform):
    """Add a mirrored copy of some training eyes."""

    use = "mirror"

    share: float = Field(1.0, ge=0, le=1, description="Share of eyes to copy.")

    def apply(self, sample, rng):
        yield sample
        if sample.split == "train" and sample.labels and rng.random() < self.share:
            copy = sample.child(
                "mirror",
                "augmented",
                picture=Picture(sample.raw[:, ::-1].copy()),
                geometry=Geometry(),
                geometry_source=None,
            )
            yield copy.with_mask(sample.mask[:, ::-1].copy())
