"""Dealing people into train, val and test."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, Field, model_validator

from eyeset.steps.seeding import stable_hash
from eyeset.steps.step import Seed


class Splitting(BaseModel):
    """The parameters of a step that assigns splits."""

    test: float = Field(0.2, ge=0, le=1, description="Share of rows held out for testing.")
    val: float = Field(0.1, ge=0, le=1, description="Share of rows held out for validation.")
    seed: Seed = 0

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.test + self.val > 1:
            raise ValueError("`test` and `val` add up to more than 1")
        return self

    @property
    def remainder(self) -> str:
        """The split of whoever is not dealt to another."""
        return "train" if self.test + self.val < 1 else "val" if self.val else "test"

    def deal(self, rows: Mapping[str, int]) -> dict[str, str]:
        """A split for each person, given how many rows each has.

        People are taken in the order of a seeded hash. With enough people, no split that was
        asked for is empty; with too few, train is served first, then test.
        """
        total = sum(rows.values())
        waiting = sorted(rows, key=lambda person: stable_hash("split", self.seed, person))
        kept_for_train = int(self.remainder == "train")
        splits: dict[str, str] = {}
        for split, share in (("test", self.test), ("val", self.val)):
            room = len(waiting) - kept_for_train
            if not share or room < 1:
                continue
            taken, lacking = list[str](), share * total
            for person in waiting:
                if len(taken) < room and rows[person] <= 2 * lacking:
                    taken.append(person)
                    lacking -= rows[person]
            splits |= dict.fromkeys(taken or [min(waiting, key=rows.__getitem__)], split)
            waiting = [person for person in waiting if person not in splits]
        return splits | dict.fromkeys(waiting, self.remainder)
