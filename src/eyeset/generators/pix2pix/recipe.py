"""The parameters of a pix2pix, which `fit` takes and `synthesize` reads back."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field


def _number(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class Recipe(BaseModel):
    form: Literal["guided", "paper"] = Field(
        "guided",
        description="`paper` is one network from mask to image. `guided` tells it the tones and "
        "glints, and adds a refiner and a new iris pattern.",
    )
    size: Annotated[Literal[32, 64, 128, 256, 512], BeforeValidator(_number)] = Field(
        128, description="Side of the square that the network works in. The paper's is 256."
    )
    width: int = Field(16, ge=2, le=256, description="Channels of the first layer.")
    steps: int = Field(350, ge=1, le=10_000_000, description="Training steps.")
    refining: int = Field(5, ge=1, le=100, description="Steps of the refiner for each of those.")
    batch: int = Field(4, ge=1, le=1024, description="Images a step. The paper's is 64.")
    learning_rate: float = Field(1e-3, gt=0, le=0.1, description="Adam's. The paper's is 0.0001.")

    @property
    def guided(self) -> bool:
        return self.form == "guided"
