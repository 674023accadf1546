"""Pieces of a label that belong to no part of the eye: Golob's outliers and inliers."""

from collections.abc import Collection
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.curation.anatomy.pieces import Piece, painted, pieces
from eyeset.eye.regions import IRIS, PUPIL, SCLERA, hull

_SUBSTANTIAL = 0.25  # of a region's largest piece: too large to delete unseen
_LEAST_PUPIL = 0.04  # of the iris
_LEAST_FAR_SCLERA = 0.02  # of the near piece, where no iris is drawn between the two
_CRUMB = 4  # pixels


class Strays(NamedTuple):
    pieces: list[Piece]
    split: list[str]  # regions with a second large piece that anatomy does not explain


def find_strays(eye: np.ndarray, regions: Collection[str], gap: int) -> Strays:
    """Sort the pieces of a label map. Neighbouring regions may be up to `gap` apart."""
    strays, split = _unexplained(eye, regions, gap)
    return Strays([piece for piece in strays if not _ends_a_corner(piece, eye)], split)


def _ends_a_corner(piece: Piece, eye: np.ndarray) -> bool:
    """A corner that tapers to less than a pixel breaks into crumbs on the grid."""
    if piece.area > _CRUMB or piece.around(eye).any():
        return False
    near = piece.around(eye, _CRUMB)
    tip = near[near > 0]
    label = eye[piece.box][piece.pixels][0]
    return 0 < len(tip) <= 2 * _CRUMB and bool((tip == label).all())


def _unexplained(eye: np.ndarray, regions: Collection[str], gap: int) -> Strays:
    scleras, irises, pupils = (pieces(eye == label) for label in (SCLERA, IRIS, PUPIL))
    if len(scleras) <= 1 and len(irises) + len(pupils) <= 1 and not (scleras and irises):
        return Strays([], [])
    if "iris" not in regions or not irises:
        return _sorted(
            sclera=(scleras, scleras[:1] + _far_sclera(scleras)),
            iris=(irises, irises[:1]),
            pupil=(pupils, pupils[:1]),
        )

    near_side = painted(eye.shape, [p for p in irises if _substantial(p, irises)])
    pupil = [piece for piece in pupils if _is_pupil(piece, near_side, eye, gap)][:1]
    opening = painted(eye.shape, pupil)
    # Between narrow lids the pupil cuts the iris in two.
    iris = irises[:1] + [p for p in irises[1:] if _borders(p, opening, gap)]
    disc = painted(eye.shape, iris) | opening
    sclera = scleras[:1] + [p for p in scleras[1:] if _borders(p, disc, gap)]
    if not pupil:  # one of a pupil's size is misplaced, which is for a person to mend
        pupil = [p for p in pupils[:1] if p.area > _LEAST_PUPIL * irises[0].area]
    return _sorted(sclera=(scleras, sclera), iris=(irises, iris), pupil=(pupils, pupil))


def could_be_pupil(piece: Piece, iris: np.ndarray) -> bool:
    """Whether a piece has the size and place of a pupil, in a boolean map of the iris."""
    outline, _ = cv2.findContours(iris.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outline:
        return False
    points = cv2.convexHull(np.vstack(outline))
    centre, radius = cv2.minEnclosingCircle(points)
    size, offset = np.sqrt(piece.area / np.pi), abs(piece.centre - complex(*centre))
    return bool(offset < radius and size > 0.08 * radius + 0.12 * offset)


def _is_pupil(piece: Piece, iris: np.ndarray, eye: np.ndarray, gap: int) -> bool:
    if not piece.around(iris, gap).any():
        return False
    if could_be_pupil(piece, iris):
        return True
    # A lid may leave a mere sliver of the pupil, and a corner of the eye a long wedge.
    beside = piece.around(eye)
    least = 0.25 if SCLERA in beside else 0.1
    return bool((beside == 0).mean() > 0.25 and (beside == IRIS).mean() > least)


def _borders(piece: Piece, inner: np.ndarray, gap: int) -> bool:
    """Whether a piece lies against the region inside it, rather than in it or away from it."""
    if not piece.around(inner, gap).any():
        return False
    return piece.around(inner).mean() < 0.75 or piece.share_in(hull(inner)) < 0.9


def _far_sclera(scleras: list[Piece]) -> list[Piece]:
    """The piece across an iris that is not drawn: level with the first, and an iris away."""
    if len(scleras) < 2:
        return []
    near = scleras[0]
    height = near.pixels.shape[0]

    def apart(piece: Piece, axis: int) -> int:
        ours, theirs = near.box[axis], piece.box[axis]
        return max(ours.start - theirs.stop, theirs.start - ours.stop)

    return [
        piece
        for piece in scleras[1:]
        if piece.area >= _LEAST_FAR_SCLERA * near.area
        and apart(piece, 0) < 0.25 * height
        and apart(piece, 1) < (5 if _substantial(piece, scleras) else 2.5) * height
    ][:1]


def _substantial(piece: Piece, among: list[Piece]) -> bool:
    return piece.area >= _SUBSTANTIAL * among[0].area


def _sorted(**regions: tuple[list[Piece], list[Piece]]) -> Strays:
    """What is left over, given each region's pieces and those of them that anatomy explains."""
    found = Strays([], [])
    whole = max(every[0].area for every, _ in regions.values() if every)
    for name, (every, explained) in regions.items():
        for piece in every:
            if any(piece is kept for kept in explained):
                continue
            if not _substantial(piece, every) or piece.area < 0.1 * whole:
                found.pieces.append(piece)
            elif name not in found.split:
                found.split.append(name)
    return found
