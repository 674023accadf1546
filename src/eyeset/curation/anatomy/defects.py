"""The defects of a label map, and the label that each wrong pixel should have."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.curation.anatomy.drawing import Drawing
from eyeset.curation.anatomy.region import NOTHING, Region, regions_of
from eyeset.curation.anatomy.strays import could_be_pupil, find_strays
from eyeset.curation.anatomy.terms import WIDEST_GAP, Side
from eyeset.eye.regions import IRIS, NONE, PUPIL, known_among

_LARGEST_HOLE = 0.15  # of the eye: more is a missing region, not a slip of the brush
_UNKNOWN = 255  # in place of a label


class Defects(NamedTuple):
    """Counts are of pixels."""

    mended: Drawing  # without them
    outliers: int = 0  # a label outside the eye
    inliers: int = 0  # one label inside another
    holes: int = 0  # no label, inside a region
    gaps: int = 0  # no label, where two regions should meet
    split: tuple[str, ...] = ()  # regions in large pieces, which are left as they are
    hollow: bool = False  # a hole too large to fill


def find_defects(
    drawn: Drawing, regions: Collection[str], widest: float = WIDEST_GAP, side: Side = "halfway"
) -> Defects:
    """Unlabelled regions are unknown, so the hole where one of them would lie is no defect."""
    if not drawn.labelled:
        return Defects(drawn)
    reach = max(round(widest * math.sqrt(drawn.labelled.area) / 2), 1)
    strays = find_strays(drawn, regions, 2 * reach + 1)
    eye, outliers, inliers = drawn, 0, 0
    if strays.pieces:
        wrong = Region.union(strays.pieces)
        kept = [region - wrong for region in drawn]
        eye = _joined(kept, [_shared(piece, drawn, wrong) for piece in strays.pieces])
        outliers, inliers, _ = eye.changes_from(drawn)

    holes, gaps, hollow = _blanks(eye, known_among(eye.drawn, regions), reach)
    if holes or gaps:
        lean = {"halfway": 0, "outer": 2 * reach, "inner": -2 * reach}[side]
        shares = [_shared(hole, eye) for hole in holes]
        eye = _joined(eye, shares + [_shared(gap, eye, lean=lean) for gap in gaps])
    in_holes, in_gaps = (sum(piece.area for piece in kind) for kind in (holes, gaps))
    return Defects(eye, outliers, inliers, in_holes, in_gaps, tuple(strays.split), hollow)


def _blanks(
    eye: Drawing, regions: Collection[str], reach: int
) -> tuple[list[Region], list[Region], bool]:
    """The holes and the gaps to fill, and whether a hole is too large for that."""
    closed = enclosed = eye.labelled.filled()
    if "iris" in regions:
        closed = eye.labelled.grown(reach).shrunk(reach).filled()
    if not (blank := closed - eye.labelled):
        return [], [], False
    # Closing also rounds off every notch in the lids' line. Only a real gap runs deep.
    deep = closed.shrunk(reach)
    if not (blank & deep or blank & enclosed):
        return [], [], False

    holes, gaps, hollow = [], [], False
    largest, pupil_unseen = (
        _LARGEST_HOLE * closed.area,
        "iris" in regions and "pupil" not in regions,
    )
    for piece in blank.pieces():
        beside, inside = eye.labels_in(piece.around()), not piece - enclosed
        if pupil_unseen and beside == [IRIS] and could_be_pupil(piece, eye.iris):
            pupil_unseen = False
        elif piece.area > largest and piece.shrunk(reach + 1):
            hollow |= "iris" in regions
        elif len(beside) > 1 and (inside or piece & deep):
            gaps += [piece] if "iris" in regions or PUPIL not in beside else []
        elif inside:
            holes.append(piece)
    return holes, gaps, hollow


def _shared(piece: Region, eye: Drawing, wrong: Region = NOTHING, lean: int = 0) -> list[Region]:
    """A piece's pixels by the nearest label, with each label's distance lengthened by `lean`.

    Where there are `wrong` pixels, every other one counts, even if it has no label.
    """
    if not (around := piece.around()) & wrong:  # most pieces lie within one label
        rests = [around - region for region in eye]
        if not (all(rests) and around & eye.labelled):
            return [NOTHING if rest else piece for rest in rests]

    window = piece.window(1)
    near, inside = eye.mask(window), piece.pixels(window)
    wrong.paint(near, window, _UNKNOWN)
    distances = {
        label: cv2.distanceTransform(others.view(np.uint8), cv2.DIST_L2, 5)[inside] + lean * label
        for label in range(NONE if wrong else NONE + 1, PUPIL + 1)
        if not (others := near != label).all()
    }
    if not distances:  # it lies amid other wrong pixels, and waits for a later pass
        return [piece & region for region in eye]
    nearest = np.zeros_like(near)
    nearest[inside] = np.take(list(distances), np.argmin(list(distances.values()), axis=0))
    return regions_of(nearest, window.left, window.top)


def _joined(eye: Iterable[Region], shares: list[list[Region]]) -> Drawing:
    return Drawing(*(own | Region.union(more) for own, *more in zip(eye, *shares, strict=True)))
