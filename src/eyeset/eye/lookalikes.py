"""Frames that may show one person: copies, mirror images and shots from one sitting."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eyeset.eye.picture import rgb

_SIZE = (16, 12)
_NEIGHBOURS, _BLOCK = 3, 64
_COPY, _ALIKE = 0.998, 0.85  # correlations of two thumbnails
_NEXT_IN_ORDER = 0.6  # added to the correlation of consecutive frames of one colour
_SAME_COLOUR = 20  # grey levels between two frames' mean colours
_LARGEST_SHARE = 0.3  # chains of look-alikes would otherwise swallow a whole set


def thumbnail(image: np.ndarray) -> np.ndarray:
    """What `lookalike_clusters` needs of a uint8 image."""
    return rgb(cv2.resize(image, _SIZE, interpolation=cv2.INTER_AREA))


def lookalike_clusters(thumbnails: Sequence[np.ndarray], digests: Sequence[str]) -> list[str]:
    """For each frame, in file order, the smallest digest in its cluster.

    Links are made from the most similar down. Only copies may take a cluster past its cap.
    """
    leader, size = list(range(len(digests))), [1] * len(digests)
    cap = max(2, _LARGEST_SHARE * len(digests))

    def find(frame: int) -> int:
        while leader[frame] != frame:
            leader[frame] = leader[leader[frame]]
            frame = leader[frame]
        return frame

    for is_copy, one, other in _links(thumbnails, digests):
        first, second = sorted((find(one), find(other)), key=digests.__getitem__)
        if first != second and (is_copy or size[first] + size[second] <= cap):
            leader[second] = first
            size[first] += size[second]
    return [digests[find(frame)] for frame in range(len(digests))]


def _links(
    thumbnails: Sequence[np.ndarray], digests: Sequence[str]
) -> Iterator[tuple[bool, int, int]]:
    """Whether two frames are copies, and their positions; the most similar first."""
    first_seen: dict[str, int] = {}
    for frame, digest in enumerate(digests):
        yield True, frame, first_seen.setdefault(digest, frame)
    if len(first_seen) < 2:
        return
    frames = np.array(list(first_seen.values()))
    pictures = np.stack([thumbnails[frame] for frame in frames])
    even, odd = _mirror_parts(pictures)
    one, other, similarity = _nearest(even, odd)

    colours = pictures.mean(axis=(1, 2), dtype=np.float32)
    with_next = (even[:-1] * even[1:]).sum(1) + np.abs((odd[:-1] * odd[1:]).sum(1))
    with_next += _NEXT_IN_ORDER * (np.abs(np.diff(colours, axis=0)).max(1) < _SAME_COLOUR)
    one = np.append(one, np.arange(len(with_next)))
    other = np.append(other, np.arange(len(with_next)) + 1)
    similarity = np.append(similarity, np.minimum(with_next, (_ALIKE + _COPY) / 2))

    for link in np.argsort(-similarity, kind="stable")[: (similarity >= _ALIKE).sum()]:
        yield similarity[link] >= _COPY, frames[one[link]], frames[other[link]]


def _mirror_parts(pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardised greys as the part that a mirror keeps and the part that it negates."""
    greys = pictures.mean(axis=3, dtype=np.float32)
    greys -= greys.mean(axis=(1, 2), keepdims=True)
    greys /= np.sqrt(2) * np.linalg.norm(greys, axis=(1, 2), keepdims=True) + 1e-6
    left, right = greys[..., : _SIZE[0] // 2], greys[..., ::-1][..., : _SIZE[0] // 2]
    return (left + right).reshape(len(greys), -1), (left - right).reshape(len(greys), -1)


def _nearest(even: np.ndarray, odd: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each frame with its nearest earlier frames, mirrored or not, and their correlations."""
    found = []
    for start in range(0, len(even), _BLOCK):
        stop = min(start + _BLOCK, len(even))
        similarity = np.abs(odd[start:stop] @ odd[:stop].T)
        similarity += even[start:stop] @ even[:stop].T
        similarity[:, start:][np.triu_indices(stop - start)] = -1
        rows = np.arange(stop - start)
        for _ in range(_NEIGHBOURS):
            best = similarity.argmax(axis=1)
            found.append((rows + start, best, similarity[rows, best]))
            similarity[rows, best] = -1
    return tuple(np.concatenate(column) for column in zip(*found, strict=True))
