"""From every image's landmarks to the pairs that are copies."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from eyeset.curation.copies.agreement import Fit, in_register, least_alike, outline_fit, same_grain
from eyeset.curation.copies.forest import neighbours
from eyeset.curation.copies.guess import guess
from eyeset.curation.copies.landmarks import Landmarks
from eyeset.curation.copies.placement import Placement
from eyeset.steps.parallel import parallel_map
from eyeset.steps.spill import SpilledArray

_ALIKE, _SAME_FRAME = 0.95, 0.9985  # correlations of two descriptors
_PROPOSALS = 3  # for each image
_CONTENDER = 0.3  # of the best vote
# Agreement of two thumbnails. Below these, the images themselves are not worth reading again.
_CLOSE, _CLOSE_IN_REGISTER, _VERY_CLOSE = 0.95, 0.8, 0.99


class Copy(NamedTuple):
    one: int
    other: int
    changes: tuple[str, ...]  # what was done to the one to get the other, or the reverse
    place: Placement


def find_copies(
    marks: Callable[[int], Landmarks],
    grey_of: Callable[[int], np.ndarray],
    family: np.ndarray,
    wanted: np.ndarray,
) -> list[Copy]:
    """Copies among images of different families, with at least one end `wanted`."""
    if len(family) < 2:
        return []
    proposals = _proposals(marks, family, wanted)

    def fit(pair: tuple[int, int]) -> Fit | None:
        one, other = map(marks, pair)
        return outline_fit(one.thumbnail, other.thumbnail, guess(one, other))

    fits = zip(proposals, parallel_map(fit, proposals, "compare"), strict=True)
    close = _closest(marks, {pair: it for pair, it in fits if it and it.score > _CLOSE_IN_REGISTER})

    def confirm(pair: tuple[int, int]) -> Copy | None:
        one, other = map(grey_of, pair)
        small, other_small = (marks(image).thumbnail for image in pair)
        shrinking, between = Placement.resizing(one.shape, small.shape), close[pair].place
        place = shrinking.then(between).then(Placement.resizing(other_small.shape, other.shape))
        # Still skin can share even its grain. Another capture shows where it differs most.
        spot = shrinking.inverse().of(*least_alike(small, other_small, between))
        if not same_grain(one, other, place, spot):
            return None
        return Copy(*pair, _changes(one, other, place), place)

    return list(filter(None, parallel_map(confirm, sorted(close), "confirm")))


def _proposals(
    marks: Callable[[int], Landmarks], family: np.ndarray, wanted: np.ndarray
) -> list[tuple[int, int]]:
    """Each image with the few that its landmarks vote for. A closer match is a larger vote."""
    counts = np.empty(len(family), np.int64)

    def terms_of(number: int) -> np.ndarray:
        counts[number] = len(terms := marks(number).terms)
        return terms

    terms = SpilledArray(map(terms_of, range(len(family))))
    image = np.arange(len(family), dtype=np.int32).repeat(counts)
    nearest, likeness = neighbours(terms, family.astype(np.int32)[image], wanted[image])
    pairs = set()
    for number, (count, end) in enumerate(zip(counts, counts.cumsum(), strict=True)):
        vote, own = defaultdict[int, float](float), slice(end - count, end)
        for other, alike in zip(image[nearest[own]].tolist(), likeness[own].tolist(), strict=True):
            if alike > _ALIKE:
                vote[other] += 1 / (1.002 - alike)
        for other in sorted(vote, key=vote.__getitem__, reverse=True)[:_PROPOSALS]:
            if vote[other] >= _CONTENDER * max(vote.values()):
                pairs.add((min(number, other), max(number, other)))
    return sorted(pairs)


def _closest(
    marks: Callable[[int], Landmarks], fits: Mapping[tuple[int, int], Fit]
) -> dict[tuple[int, int], Fit]:
    """Each image's best fit, and any other that is too good to pass over."""
    served: set[int] = set()
    kept = {}
    for pair, fit in sorted(fits.items(), key=lambda entry: -entry[1].score):
        one, other = map(marks, pair)
        # Compression spoils the detail of a thumbnail, but leaves the frame as a whole alone.
        whole = one.terms[0] @ other.terms[0]
        framed_alike = in_register(one.thumbnail.shape, other.thumbnail.shape, fit.place)
        bar = _CLOSE_IN_REGISTER if framed_alike and whole > _SAME_FRAME else _CLOSE
        if fit.score > (_VERY_CLOSE if served.issuperset(pair) else bar):
            kept[pair] = fit
            served.update(pair)
    return kept


def _changes(one: np.ndarray, other: np.ndarray, place: Placement) -> tuple[str, ...]:
    left, top, right, bottom = place.overlap(one.shape, other.shape)
    shared = slice(top, bottom), slice(left, right)
    area = (right - left) * (bottom - top)
    brightness = one[shared].mean(), place.pull(other, one.shape)[shared].mean()
    seen = {
        "mirrored": place.across < 0,
        "cropped": area < 0.97 * max(one.size, other.size / place.zoom**2),
        "resized": max(abs(abs(place.across) - 1), abs(place.down - 1)) > 0.01,
        "brightened": max(brightness) > 1.02 * min(brightness) + 0.5,
    }
    plain = "identical" if np.array_equal(one, other) else "recompressed"
    return tuple(change for change, made in seen.items() if made) or (plain,)
