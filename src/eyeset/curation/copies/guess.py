"""Roughly where one thumbnail lies in another, from their landmarks."""

import numpy as np

from eyeset.curation.copies.landmarks import Landmarks, correlation
from eyeset.curation.copies.placement import Placement
from eyeset.curation.filters import kernel

_MATCHES, _STRAY = 5, 6  # a match whose frame is further off than this, in pixels, has no say


def guess(one: Landmarks, other: Landmarks) -> Placement:
    """Each match of two landmarks says how the images lie. Take the one that most agree with."""
    return Placement(*_most_agreed(one, other))


@kernel
def _most_agreed(one: Landmarks, other: Landmarks) -> tuple[float, float, float, float]:
    likeness, places = np.full(len(one.windows), -1.0), np.empty((len(one.windows), 4))
    for ours in range(len(one.windows)):
        x, y, width, height = one.windows[ours]
        for theirs in range(len(other.windows)):
            alike, mirrored = correlation(one.terms, ours, other.terms, theirs)
            if theirs == 0 or alike > likeness[ours]:
                u, v, other_width, other_height = other.windows[theirs]
                across = (-other_width if mirrored else other_width) / width
                down = other_height / height
                likeness[ours], places[ours] = alike, (across, down, u - across * x, v - down * y)

    height, width = one.thumbnail.shape
    trusted = [n for n, alike in enumerate(likeness) if (likeness > alike).sum() < _MATCHES]
    best, least = 0, np.inf
    for match in trusted:
        discord = 0.0
        for rival in trusted:
            across, down, left, top = places[match] - places[rival]
            apart = max(abs(left), abs(top), abs(left + across * width), abs(top + down * height))
            discord += min(apart, _STRAY)
        doubt = (discord + 1e-6) * (1.02 - likeness[match])
        if doubt < least:
            best, least = match, doubt
    return places[best, 0], places[best, 1], places[best, 2], places[best, 3]
