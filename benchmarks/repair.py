"""How much of planted mask damage each repair undoes, and how much harm it does to sound masks.

    python benchmarks/repair.py DS [--where SQL]

The masks of DS are taken as the truth, for both methods alike.
"""

import time
from pathlib import Path

import click
import cv2
import numpy as np

import eyeset
from eyeset.curation.golob import golob
from eyeset.curation.repair import repair, repair_by_image
from eyeset.curation.spoil import DEFECTS, spoil
from eyeset.eye.regions import IRIS, NONE, SCLERA, known_regions

METHODS = {
    "anatomy": lambda mask, eye: (
        repair_by_image(mask, known_regions(mask, eye.regions), lambda: eye.image).mask
    ),
    "anatomy, `--gaps outer`": lambda mask, eye: (
        repair(mask, known_regions(mask, eye.regions), side="outer").mask
    ),
    "golob": lambda mask, eye: mask if (mended := golob(mask)) is None else mended,
}


def one_sided_edge(mask, rng):
    """The sclera stops short of the iris. A mask alone does not say which side fell short."""
    width = max(np.sqrt(np.count_nonzero(mask)) * rng.uniform(0.01, 0.04), 1)
    near_iris = cv2.distanceTransform((mask != IRIS).view(np.uint8), cv2.DIST_L2, 5) <= width
    return np.where(near_iris & (mask == SCLERA), NONE, mask).astype(np.uint8)


DAMAGE = {
    **{kind: lambda mask, rng, kind=kind: spoil(mask, [kind], rng) for kind in DEFECTS},
    "all three": lambda mask, rng: spoil(mask, DEFECTS, rng),
    "missing edges, on one side": one_sided_edge,
}


def restored(method, truths, damage, seed):
    """Of the planted wrong pixels: those put right, and right pixels made wrong."""
    rng, planted, right, harmed = np.random.default_rng(seed), 0, 0, 0
    for truth, eye in truths:
        spoiled = damage(truth, rng)
        wrong, still_wrong = spoiled != truth, method(spoiled, eye) != truth
        planted += wrong.sum()
        right += (wrong & ~still_wrong).sum()
        harmed += (still_wrong & ~wrong).sum()
    return f"{right / planted:.1%} restored, {harmed / planted:.1%} added" if planted else "none"


def harm(method, truths):
    start = time.process_time()
    mended = [method(*truth) for truth in truths]
    milliseconds = 1000 * (time.process_time() - start) / len(truths)
    changed = [
        (new != old).sum() / max(np.count_nonzero(old), 1)
        for new, (old, _) in zip(mended, truths, strict=True)
    ]
    return f"mean {np.mean(changed):.4%}, most {max(changed):.3%}; {milliseconds:.1f} ms a mask"


@click.command(help=__doc__)
@click.argument("path", type=Path)
@click.option("--where", default="true", help="The rows to use.")
@click.option("--seed", default=1)
def main(path, where, seed):
    truths = [(s.mask, s) for s in eyeset.open(path).where(where).labelled("This benchmark")]
    click.echo(f"| {len(truths)} masks | {' | '.join(METHODS)} |\n|---|---|---|---|")
    for name, damage in DAMAGE.items():
        cells = (restored(method, truths, damage, seed) for method in METHODS.values())
        click.echo(f"| {name} | {' | '.join(cells)} |")
    click.echo(f"| sound eye changed | {' | '.join(harm(m, truths) for m in METHODS.values())} |")


if __name__ == "__main__":
    main()
