"""Frames that may show one person: copies, mirror images and shots from one sitting."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eyeset.eye.linking import leader_of
from eyeset.eye.picture import rgb

SHAPE = (12, 16, 3)  # of a thumbnail

_NEIGHBOURS, _BLOCK = 3, 64
_COPY, _ALIKE = 0.998, 0.85  # correlations of two thumbnails
_NEXT_IN_ORDER = 0.6  # added to the correlation of consecutive frames of one colour
_SAME_COLOUR = 20  # grey levels between two frames' mean colours
_ALL_PAIRS, _LEAF, _TREES = 20_000, 2048, 4  # more frames than the first meet only within leaves
_LARGEST_SHARE = 0.3  # chains of look-alikes would otherwise swallow a whole set


def thumbnail(image: np.ndarray) -> np.ndarray:
    """What `lookalike_clusters` needs of a uint8 image."""
    return rgb(cv2.resize(image, SHAPE[1::-1], interpolation=cv2.INTER_AREA))


def lookalike_clusters(thumbnails: np.ndarray, digests: Sequence[str]) -> list[str]:
    """For each frame, in file order, the smallest digest in its cluster.

    Links are made from the most similar down. Only copies may take a cluster past its cap.
    """
    leader, size = list(range(len(digests))), [1] * len(digests)
    cap = max(2, _LARGEST_SHARE * len(digests))

    for is_copy, one, other in _links(thumbnails, digests):
        first, second = sorted(
            (leader_of(one, leader), leader_of(other, leader)), key=digests.__getitem__
        )
        if first != second and (is_copy or size[first] + size[second] <= cap):
            leader[second] = first
            size[first] += size[second]
    return [digests[leader_of(frame, leader)] for frame in range(len(digests))]


def _links(thumbnails: np.ndarray, digests: Sequence[str]) -> Iterator[tuple[bool, int, int]]:
    """Whether two frames are copies, and their positions; the most similar first."""
    first_seen: dict[str, int] = {}
    for frame, digest in enumerate(digests):
        yield True, frame, first_seen.setdefault(digest, frame)
    if len(first_seen) < 2:
        return
    frames = np.array(list(first_seen.values()))
    nearest, similarity = _nearest_earlier(thumbnails, frames)
    # Ties are broken by this order: block by block, and within one by rank.
    one, rank = np.indices(nearest.shape).reshape(2, -1)
    order = np.lexsort((one, rank, one // _BLOCK))
    one, other, similarity = one[order], nearest.ravel()[order], similarity.ravel()[order]

    runs = (frames[start : start + _LEAF + 1] for start in range(0, len(frames) - 1, _LEAF))
    with_next = np.concatenate([_with_next(thumbnails[run]) for run in runs])
    one = np.append(one, np.arange(len(with_next)))
    other = np.append(other, np.arange(len(with_next)) + 1)
    similarity = np.append(similarity, np.minimum(with_next, (_ALIKE + _COPY) / 2))

    for link in np.argsort(-similarity, kind="stable")[: (similarity >= _ALIKE).sum()]:
        yield similarity[link] >= _COPY, frames[one[link]], frames[other[link]]


def _with_next(pictures: np.ndarray) -> np.ndarray:
    (even, odd), colours = _mirror_parts(pictures), pictures.mean(axis=(1, 2), dtype=np.float32)
    similarity = (even[:-1] * even[1:]).sum(1) + np.abs((odd[:-1] * odd[1:]).sum(1))
    similarity += _NEXT_IN_ORDER * (np.abs(np.diff(colours, axis=0)).max(1) < _SAME_COLOUR)
    return similarity


def _mirror_parts(pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardised greys as the part that a mirror keeps and the part that it negates."""
    greys = pictures.mean(axis=3, dtype=np.float32)
    greys -= greys.mean(axis=(1, 2), keepdims=True)
    greys /= np.sqrt(2) * np.linalg.norm(greys, axis=(1, 2), keepdims=True) + 1e-6
    left, right = greys[..., : SHAPE[1] // 2], greys[..., ::-1][..., : SHAPE[1] // 2]
    return (left + right).reshape(len(greys), -1), (left - right).reshape(len(greys), -1)


def _nearest_earlier(thumbnails: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `frames`, the nearest before it, mirrored or not, and their correlations."""
    nearest = np.zeros((len(frames), _NEIGHBOURS), np.int64)
    likeness = np.full(nearest.shape, -1, np.float32)
    for leaf in _leaves(thumbnails, frames):
        even, odd = _mirror_parts(thumbnails[frames[leaf]])
        for start in range(0, len(leaf), _BLOCK):
            stop = min(start + _BLOCK, len(leaf))
            own, rows = leaf[start:stop], np.arange(stop - start)
            similarity = np.abs(odd[start:stop] @ odd[:stop].T)
            similarity += even[start:stop] @ even[:stop].T
            similarity[:, start:][np.triu_indices(stop - start)] = -1
            for _ in range(_NEIGHBOURS):
                best, weakest = similarity.argmax(axis=1), likeness[own].argmin(axis=1)
                met = ((nearest[own] == leaf[best, None]) & (likeness[own] > -1)).any(axis=1)
                better = (similarity[rows, best] > likeness[own, weakest]) & ~met
                place = own[better], weakest[better]
                nearest[place], likeness[place] = leaf[best[better]], similarity[rows, best][better]
                similarity[rows, best] = -1
    return nearest, likeness


def _leaves(thumbnails: np.ndarray, frames: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of positions that are compared with each other, so that the work follows the frames."""
    if len(frames) <= _ALL_PAIRS:
        yield np.arange(len(frames))
        return
    parts = np.array_split(frames, len(frames) // _LEAF)
    coarse = np.concatenate([_coarse(thumbnails[part]) for part in parts])
    rng, waiting = np.random.default_rng(0), [np.arange(len(frames))] * _TREES
    while waiting:
        if len(members := waiting.pop()) <= _LEAF:
            yield np.sort(members)
            continue
        one, other = coarse[rng.choice(members, 2, replace=False)]
        along = (coarse[members] * (one - other)).sum(axis=1)
        waiting += np.array_split(members[along.argsort(kind="stable")], 2)


def _coarse(pictures: np.ndarray) -> np.ndarray:
    """A few numbers that a frame shares with its look-alikes and its mirror image."""
    even, odd = (p.reshape(len(p), 4, 3, 4, 2).sum((2, 4)) for p in _mirror_parts(pictures))
    return np.hstack([even, np.abs(odd)]).reshape(len(pictures), -1)
