"""How much of planted mask damage each repair undoes, and how much harm it does to sound masks.

    python -m benchmarks.quality.repair DS [--where SQL]

The masks of DS are taken as the truth, for both methods alike.
"""

from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np

import eyeset
from eyeset.curation.golob import golob
from eyeset.curation.repair import repair_by_image, survey_habits
from eyeset.curation.spoil import DEFECTS, spoil
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, NONE, SCLERA, known_regions


def by_default(eyes):
    habits = survey_habits(eyes)
    return [repair_by_image(e.mask, e.regions, lambda e=e: e.image, habits).mask for e in eyes]


METHODS = {
    "anatomy": by_default,
    "golob": lambda eyes: [e.mask if (new := golob(e.mask)) is None else new for e in eyes],
}


def one_sided_edge(mask, rng, short=SCLERA, other=IRIS):
    """One region stops short of the other. A mask alone does not say which."""
    width = max(np.sqrt(np.count_nonzero(mask)) * rng.uniform(0.01, 0.04), 1)
    near = cv2.distanceTransform((mask != other).view(np.uint8), cv2.DIST_L2, 5) <= width
    return np.where(near & (mask == short), NONE, mask).astype(np.uint8)


DAMAGE = {
    **{kind: lambda mask, rng, kind=kind: spoil(mask, [kind], rng) for kind in DEFECTS},
    "all three": lambda mask, rng: spoil(mask, DEFECTS, rng),
    "sclera stops short": one_sided_edge,
    "iris stops short": lambda mask, rng: one_sided_edge(mask, rng, IRIS, SCLERA),
}
_EDGES = [DAMAGE[name] for name in ("missing edges", "sclera stops short", "iris stops short")]
DAMAGE["edges of all kinds, mixed"] = lambda mask, rng: _EDGES[rng.integers(3)](mask, rng)


def spoiled(eyes, damage, share, seed):
    rng = np.random.default_rng(seed)
    masks = [damage(eye.mask, rng) if rng.random() < share else eye.mask for eye in eyes]
    return [
        replace(eye, labels=Picture(mask), regions=known_regions(mask, eye.regions))
        for eye, mask in zip(eyes, masks, strict=True)
    ]


def restored(method, truths, eyes):
    """Of the planted wrong pixels: those put right, and right pixels made wrong."""
    planted, right, harmed = 0, 0, 0
    for truth, eye, mended in zip(truths, eyes, method(eyes), strict=True):
        wrong, still_wrong = eye.mask != truth.mask, mended != truth.mask
        planted += np.count_nonzero(wrong)
        right += np.count_nonzero(wrong & ~still_wrong)
        harmed += np.count_nonzero(still_wrong & ~wrong)
    return f"{right / planted:.1%} restored, {harmed / planted:.1%} added" if planted else "none"


def harm(method, eyes):
    mended = method(eyes)
    changed = [
        (new != eye.mask).sum() / max(np.count_nonzero(eye.mask), 1)
        for new, eye in zip(mended, eyes, strict=True)
    ]
    return f"mean {np.mean(changed):.4%}, most {max(changed):.3%}"


@click.command(help=__doc__)
@click.argument("path", type=Path)
@click.option("--where", default="true", help="The rows to use.")
@click.option("--share", default=1.0, help="Share of the masks that are damaged.")
@click.option("--seed", default=1)
def main(path, where, share, seed):
    truths = list(eyeset.open(path).where(where).labelled("This benchmark"))
    click.echo(f"| {len(truths)} masks | {' | '.join(METHODS)} |\n|---|---|---|")
    for name, damage in DAMAGE.items():
        eyes = spoiled(truths, damage, share, seed)
        cells = (restored(method, truths, eyes) for method in METHODS.values())
        click.echo(f"| {name} | {' | '.join(cells)} |")
    click.echo(f"| sound eye changed | {' | '.join(harm(m, truths) for m in METHODS.values())} |")


if __name__ == "__main__":
    main()
