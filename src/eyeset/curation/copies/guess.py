"""Roughly where one thumbnail lies in another, from their landmarks."""

import numpy as np

from eyeset.curation.copies.landmarks import Landmarks, correlation
from eyeset.curation.copies.placement import Placement
from eyeset.eye.compiled import kernel

_MATCHES, _STRAY = 5, 6  # a match whose frame is further off than this, in pixels, has no say


def guess(one: Landmarks, other: Landmarks) -> Placement:
    """Each match of two landmarks says how the images lie. Take the one that most agree with."""
    likeness, places = _matches(one.windows, one.terms, other.windows, other.terms)
    trusted = likeness.argsort(kind="stable")[-_MATCHES:]
    return Placement(*places[_most_agreed(likeness, places, trusted, one.thumbnail.shape)].tolist())


@kernel
def _matches(
    windows: np.ndarray, terms: np.ndarray, other_windows: np.ndarray, other_terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each landmark, the correlation with its best match, and the placement that implies."""
    likeness, places = np.empty(len(windows)), np.empty((len(windows), 4))
    for ours in range(len(windows)):
        x, y, width, height = windows[ours]
        for theirs in range(len(other_windows)):
            alike, mirrored = correlation(terms, ours, other_terms, theirs)
            if theirs == 0 or alike > likeness[ours]:
                u, v, other_width, other_height = other_windows[theirs]
                across, down = other_width / (-width if mirrored else width), other_height / height
                likeness[ours], places[ours, 0], places[ours, 1] = alike, across, down
                places[ours, 2], places[ours, 3] = u - across * x, v - down * y
    return likeness, places


@kernel
def _most_agreed(
    likeness: np.ndarray, places: np.ndarray, trusted: np.ndarray, shape: tuple[int, int]
) -> int:
    best, least = 0, np.inf
    for match in trusted:
        discord = 1e-6
        for rival in trusted:
            apart = 0.0
            for axis in range(2):  # at either edge of the frame
                near = places[match, 2 + axis] - places[rival, 2 + axis]
                far = near + (places[match, axis] - places[rival, axis]) * shape[1 - axis]
                apart = max(apart, abs(near), abs(far))
            discord += min(apart, _STRAY)
        doubt = discord * (1.02 - likeness[match])
        if doubt < least:
            best, least = match, doubt
    return best
