"""Pieces of a label that belong to no part of the eye: Golob's outliers and inliers."""

import math
from collections.abc import Collection
from typing import NamedTuple

import cv2

from eyeset.curation.anatomy.drawing import Drawing
from eyeset.curation.anatomy.region import Region

_SUBSTANTIAL = 0.25  # of a region's largest piece: too large to delete unseen
_LEAST_PUPIL = 0.04  # of the iris
_LEAST_FAR_SCLERA = 0.02  # of the near piece, where no iris is drawn between the two
_CRUMB = 4  # pixels


class Strays(NamedTuple):
    pieces: list[Region]
    split: list[str]  # regions with a second large piece that anatomy does not explain


def find_strays(eye: Drawing, regions: Collection[str], gap: int) -> Strays:
    """Sort the pieces of a label map. Neighbouring regions may be up to `gap` apart."""
    strays, split = _unexplained(eye, regions, gap)
    return Strays([piece for piece in strays if not _ends_a_corner(piece, eye)], split)


def _ends_a_corner(piece: Region, eye: Drawing) -> bool:
    """A corner that tapers to less than a pixel breaks into crumbs on the grid."""
    if piece.area > _CRUMB or piece.around() & eye.labelled:
        return False
    tip = piece.around(_CRUMB) & eye.labelled
    return tip.area <= 2 * _CRUMB and eye.labels_in(tip) == eye.labels_in(piece)


def _unexplained(eye: Drawing, regions: Collection[str], gap: int) -> Strays:
    scleras, irises, pupils = (region.pieces() for region in eye)
    if len(scleras) <= 1 and len(irises) + len(pupils) <= 1 and not (scleras and irises):
        return Strays([], [])
    if "iris" not in regions or not irises:
        return _sorted(
            sclera=(scleras, scleras[:1] + _far_sclera(scleras)),
            iris=(irises, irises[:1]),
            pupil=(pupils, pupils[:1]),
        )

    near_side = Region.union([p for p in irises if _substantial(p, irises)])
    pupil = [piece for piece in pupils if _is_pupil(piece, near_side, eye, gap)][:1]
    opening = Region.union(pupil)
    # Between narrow lids the pupil cuts the iris in two.
    iris = irises[:1] + [p for p in irises[1:] if _borders(p, opening, gap)]
    disc = Region.union(iris) | opening
    sclera = scleras[:1] + [p for p in scleras[1:] if _borders(p, disc, gap)]
    if not pupil:  # one of a pupil's size is misplaced, which is for a person to mend
        pupil = [p for p in pupils[:1] if p.area > _LEAST_PUPIL * irises[0].area]
    return _sorted(sclera=(scleras, sclera), iris=(irises, iris), pupil=(pupils, pupil))


def could_be_pupil(piece: Region, iris: Region) -> bool:
    """Whether a piece has the size and place of a pupil in this iris."""
    centre, radius = cv2.minEnclosingCircle(cv2.convexHull(iris.tips))
    size, offset = math.sqrt(piece.area / math.pi), abs(piece.centre - complex(*centre))
    return offset < radius and size > 0.08 * radius + 0.12 * offset


def _is_pupil(piece: Region, iris: Region, eye: Drawing, gap: int) -> bool:
    beside = piece.around()
    if not (beside & iris or piece.grown(gap) & iris):
        return False
    if could_be_pupil(piece, iris):
        return True
    # A lid may leave a mere sliver of the pupil, and a corner of the eye a long wedge.
    least = 0.25 if beside & eye.sclera else 0.1
    return beside.share_in(eye.labelled) < 0.75 and beside.share_in(eye.iris) > least


def _borders(piece: Region, inner: Region, gap: int) -> bool:
    """Whether a piece lies against the region inside it, rather than in it or away from it."""
    touching = piece.around().share_in(inner)
    if not (touching or piece.grown(gap) & inner):
        return False
    if touching < 0.75:
        return True
    enclosed = not piece - inner.filled()  # as most are, which spares drawing the hull
    return not enclosed and piece.share_in(inner.hull()) < 0.9


def _far_sclera(scleras: list[Region]) -> list[Region]:
    """The piece across an iris that is not drawn: level with the first, and an iris away."""
    if len(scleras) < 2:
        return []
    near = scleras[0].window()

    def is_across(piece: Region) -> bool:
        far = piece.window()
        across = max(near.left - far.left - far.width, far.left - near.left - near.width)
        down = max(near.top - far.top - far.height, far.top - near.top - near.height)
        widest = 5 if _substantial(piece, scleras) else 2.5
        return down < 0.25 * near.height and across < widest * near.height

    least = _LEAST_FAR_SCLERA * scleras[0].area
    return [piece for piece in scleras[1:] if piece.area >= least and is_across(piece)][:1]


def _substantial(piece: Region, among: list[Region]) -> bool:
    return piece.area >= _SUBSTANTIAL * among[0].area


def _sorted(**regions: tuple[list[Region], list[Region]]) -> Strays:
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
