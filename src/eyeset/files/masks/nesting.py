"""Whether a set's labels lie inside one another as an eye's regions do."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA, bounding_box, hull, outlines

_EYE = (SCLERA, IRIS, PUPIL)


def better_reading(masks: Iterable[np.ndarray]) -> dict[int, int] | None:
    """What each label seems really to be, if most masks contradict the labels as they are."""
    inside, drawn, discs, pairs = Counter[tuple[int, int]](), set(), 0, 0
    for whole in masks:
        mask = whole[bounding_box(whole, 2)]
        regions = {label: region for label in _EYE if (region := mask == label).any()}
        hulls = {label: hull(region) for label, region in regions.items()}
        drawn |= {*regions}
        for one, other in combinations(regions, 2):
            lead = hulls[one][regions[other]].mean() - hulls[other][regions[one]].mean()
            if abs(lead) > 0.2:
                inside[(other, one) if lead > 0 else (one, other)] += 1
        if {*regions} == {SCLERA, IRIS}:
            pairs += 1
            discs += _is_disc_round_a_spot(mask)
    depth = {a: sum(inside[a, b] > inside[b, a] for b in drawn) for a in sorted(drawn)}
    if any(inside[a, b] > inside[b, a] for a, b in combinations(sorted(drawn), 2)):
        return dict(zip(sorted(depth, key=depth.__getitem__), _EYE[-len(drawn) :], strict=True))
    if PUPIL not in drawn and discs > pairs / 2:
        return {SCLERA: IRIS, IRIS: PUPIL}
    return None


def fills_the_border(mask: np.ndarray) -> bool:
    """True of a background, and of no region of an eye."""
    return bool((np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]) > 0).mean() > 0.75)


def _is_disc_round_a_spot(mask: np.ndarray) -> bool:
    """An eye's opening touches its enclosing circle at the corners only; an iris, along arcs."""
    outline = outlines(mask > 0)[0].reshape(-1, 2)
    centre, radius = cv2.minEnclosingCircle(outline)
    on_circle = np.hypot(*(outline - centre).T) > 0.95 * radius - 0.5
    return bool(
        on_circle.mean() > 0.35 and (mask[outline[:, 1], outline[:, 0]] == IRIS).mean() < 0.1
    )
