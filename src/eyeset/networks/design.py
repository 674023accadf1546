"""Which network a model is. Reading this imports no torch."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict

from eyeset.eye.picture import grey, rgb

Architecture = Literal["unet", "resnet-unet", "deeplab", "fcn"]

SHIPPED = Path(__file__).parent / "shipped"  # the model that comes with the package

ModelOrShipped = Annotated[
    Path, AfterValidator(lambda path: SHIPPED if path == Path("shipped") else path)
]


class Design(BaseModel):
    """All that it takes to build a network for some weights. A model's manifest holds it."""

    model_config = ConfigDict(frozen=True)

    network: Architecture
    width: int
    size: int  # the width of its views
    channels: int
    regions: tuple[str, ...]

    def coloured(self, image: np.ndarray) -> np.ndarray:
        """`image` with the channels that this network takes."""
        return (rgb if self.channels == 3 else grey)(image)
