"""Benalcazar et al.'s experiment on rendered eyes, whose dilation can be chosen.

    python -m benchmarks.quality.dilation_gap OUT [--size N]

A network that learns from pupils of 0.35 +- 0.07 is tested on 0.16 to 0.71, beside one that
also has dilated copies, and one that learns from the same people over the full range.
"""

from pathlib import Path

import click
import numpy as np

from eyeset.comparison.step import Compare
from eyeset.generators.dilation import Dilate
from eyeset.generators.render.step import Render
from eyeset.steps.seeding import rng_for

EYES = {"subjects": 60, "captures": 4, "width": 256, "height": 192, "test": 0.3, "val": 0.1}
FULL = (0.16, 0.71)


class NarrowInTraining(Render):
    def make(self, number):
        full = super().make(number)
        if full.split != "train":
            return full
        ratio = float(np.clip(rng_for("narrow", number).normal(0.35, 0.07), *FULL))
        return Render(**EYES, dilation=(ratio, ratio)).make(number)


@click.command(help=__doc__)
@click.argument("out", type=Path)
@click.option("--size", default=128, help="Width of the network's view.")
def main(out, size):
    narrow, dilated, full = (out / name for name in ("narrow", "dilated", "full"))
    NarrowInTraining(**EYES, dilation=FULL).run(narrow)
    Render(**EYES, dilation=FULL).run(full)
    Dilate(dataset=narrow).run(dilated)
    compare = Compare(dataset=narrow, instead=(dilated, full), by=("dilation",), size=size)
    outcome = compare.run(out / "report")
    print(outcome.text)
    _, with_dilation, with_full = outcome.details["table"][-3:]
    closed = with_dilation["gain"] / with_full["gain"]
    print(f"In the most dilated bin, dilation closes {closed:.0%} of the gap to the full range.")


if __name__ == "__main__":
    main()
