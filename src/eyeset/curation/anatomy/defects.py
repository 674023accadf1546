"""The defects of a label map, and the label that each wrong pixel should have."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import cv2
import numpy as np

from eyeset.curation.anatomy.pieces import Piece, grown, painted, pieces, shrunk
from eyeset.curation.anatomy.strays import could_be_pupil, find_strays
from eyeset.eye.regions import IRIS, NONE, PUPIL, bounding_box, filled, known_regions, outlines

WIDEST_GAP = 0.08  # of the square root of the eye's area
Side = Literal["halfway", "outer", "inner"]  # which region a missing edge is given to
_LARGEST_HOLE = 0.15  # of the eye: more is a missing region, not a slip of the brush


class Defects(NamedTuple):
    """Counts are of pixels."""

    mended: np.ndarray  # the label map without them
    outliers: int = 0  # a label outside the eye
    inliers: int = 0  # one label inside another
    holes: int = 0  # no label, inside a region
    gaps: int = 0  # no label, where two regions should meet
    split: tuple[str, ...] = ()  # regions in large pieces, which are left as they are
    hollow: bool = False  # a hole too large to fill


def find_defects(
    mask: np.ndarray, regions: Collection[str], widest: float = WIDEST_GAP, side: Side = "halfway"
) -> Defects:
    """Unlabelled regions are unknown, so the hole where one of them would lie is no defect."""
    box = bounding_box(mask)
    area = np.count_nonzero(mask[box])
    if not area:
        return Defects(mask)
    reach = max(round(widest * np.sqrt(area) / 2), 1)
    margin = 2 * reach + 1
    drawn = np.pad(mask[box], margin)

    strays = find_strays(drawn, regions, margin)
    eye = drawn.copy()
    _fill(eye, strays.pieces, source=~painted(eye.shape, strays.pieces))
    outliers = np.count_nonzero(drawn) - np.count_nonzero(eye)
    inliers = np.count_nonzero(drawn != eye) - outliers

    close = eye[bounding_box(eye, margin)]  # a view, without the room that the outliers took
    holes, gaps, hollow = _blanks(close, known_regions(close, regions), reach)
    source = close != NONE
    _fill(close, holes, source)
    _fill(close, gaps, source, side, reach)

    mended = mask
    if strays.pieces or holes or gaps:
        mended = mask.copy()
        mended[box] = eye[margin:-margin, margin:-margin]
    in_holes, in_gaps = (sum(piece.area for piece in kind) for kind in (holes, gaps))
    return Defects(
        mended, int(outliers), int(inliers), in_holes, in_gaps, tuple(strays.split), hollow
    )


def _blanks(
    eye: np.ndarray, regions: Collection[str], reach: int
) -> tuple[list[Piece], list[Piece], bool]:
    """The holes and the gaps to fill, and whether a hole is too large for that."""
    labelled = eye != NONE
    closed = shrunk(grown(labelled, reach), reach) if "iris" in regions else labelled
    closed = filled(eye.shape, outlines(closed))
    # Closing also rounds off every notch in the lids' line. Only a real gap runs deep.
    deep = shrunk(closed, reach)
    enclosed = filled(eye.shape, outlines(labelled))
    blank = closed & ~labelled
    if not (blank & (deep | enclosed)).any():
        return [], [], False

    holes, gaps, hollow = [], [], False
    largest = _LARGEST_HOLE * np.count_nonzero(closed)
    pupil_unseen = "iris" in regions and "pupil" not in regions
    for piece in pieces(blank):
        beside = set(piece.around(eye).tolist()) - {NONE}
        inside = piece.share_in(enclosed) == 1
        if pupil_unseen and beside == {IRIS} and could_be_pupil(piece, eye == IRIS):
            pupil_unseen = False
        elif piece.area > largest and piece.share_in(shrunk(blank, reach + 1)):
            hollow |= "iris" in regions
        elif len(beside) > 1 and (inside or piece.share_in(deep)):
            gaps += [piece] if "iris" in regions or PUPIL not in beside else []
        elif inside:
            holes.append(piece)
    return holes, gaps, hollow


def _fill(
    eye: np.ndarray, wrong: list[Piece], source: np.ndarray, side: Side = "halfway", reach: int = 0
) -> None:
    """Give each wrong pixel the label of the nearest `source` pixel, or of one side in reach."""
    lean = {"halfway": 0, "outer": 2 * reach, "inner": -2 * reach}[side]
    for piece in wrong:
        rows, columns = piece.box
        window = slice(rows.start - 1, rows.stop + 1), slice(columns.start - 1, columns.stop + 1)
        near, known = eye[window], source[window]
        labels = np.flatnonzero(np.bincount(near[known]))
        distances = [
            cv2.distanceTransform((~known | (near != label)).view(np.uint8), cv2.DIST_L2, 5)
            + lean * int(label)
            for label in labels
        ]
        if distances:
            nearest = labels[np.argmin(distances, axis=0)][1:-1, 1:-1]
            eye[piece.box][piece.pixels] = nearest[piece.pixels]
