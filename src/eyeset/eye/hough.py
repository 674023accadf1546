"""Finding an iris with no model: the Hough transform, for circles and for lids (Tobji et al.)."""

import cv2
import numpy as np

from eyeset.eye.edges import Photograph, Ring
from eyeset.eye.geometry import Circle, ring_depth

_SIDE = 160  # of the image that votes
_RADII = np.geomspace(3.5, 50, 24)
_CANDIDATES = 4
_LEAST_PUPIL, _LEAST_IRIS = 3, 16  # radii, in pixels
_LEAST_EVIDENCE = 0.05

_ACROSS, _STEP = np.linspace(-1, 1, 64, retstep=True)  # the iris, where lids are sought
_LEAST_LID_CONTRAST, _LID_VOTES = 0.18, 10
_LID_MARGIN = 0.04  # in iris radii


def hough_ring(photograph: Photograph) -> Ring | None:
    """Of the dark discs that get most votes, the one that best lies inside a limbus."""
    discs = (disc for disc in _dark_discs(photograph.for_pupil) if disc.r >= _LEAST_PUPIL)
    rings = (ring for ring in map(photograph.ring_near, discs) if ring.iris.r >= _LEAST_IRIS)
    # Among lashes, small rings arise by chance.
    best = max(rings, key=lambda ring: ring.evidence * np.sqrt(ring.iris.r), default=None)
    return best if best and best.evidence >= _LEAST_EVIDENCE else None


def between_lids(photograph: Photograph, pupil: Circle, iris: Circle) -> np.ndarray:
    """A boolean map of what no lid hides. A lid is a parabola, where one has enough votes."""
    height, width = photograph.logs.shape
    u = ((np.arange(width) - iris.x) / iris.r).astype(np.float32)
    v = ((np.arange(height) - iris.y) / iris.r).astype(np.float32)[:, None]
    opening = photograph.lit.copy()
    votes = _unlike_iris(photograph.logs, pupil, iris)
    for side in (-1, 1):
        if lid := _lid(votes[::side]):
            apex, tilt, arch = lid
            opening &= side * v < apex + tilt * u - arch * u * u - _LID_MARGIN
    return opening


def _dark_discs(plane: np.ndarray) -> list[Circle]:
    """Each edge votes, at every radius, for the centre that lies on its dark side."""
    scale = _SIDE / max(plane.shape)
    size = tuple(max(round(side * scale), 3) for side in plane.shape[::-1])
    small = cv2.resize(plane, (size[0], size[1]), interpolation=cv2.INTER_AREA)
    across, down = (np.nan_to_num(cv2.Sobel(small, -1, *axis)) / 8 for axis in ((1, 0), (0, 1)))
    strength = np.hypot(across, down)
    y, x = np.nonzero(strength > 0.015)
    inward = -(across[y, x] + 1j * down[y, x]) / strength[y, x]
    weights = strength[y, x] / (strength[y, x] + 0.08)
    votes = np.empty((len(_RADII), *small.shape), np.float32)
    for layer, radius in zip(votes, _RADII, strict=True):
        centres = x + 1j * y + radius * inward
        column, row = np.rint(centres.real).astype(int), np.rint(centres.imag).astype(int)
        framed = (column >= 0) & (column < size[0]) & (row >= 0) & (row < size[1])
        counts = np.bincount((row * size[0] + column)[framed], weights[framed], small.size)
        spread = 0.6 + 0.08 * radius  # a larger circle's votes scatter farther
        blurred = cv2.GaussianBlur(counts.reshape(small.shape).astype(np.float32), (0, 0), spread)
        layer[:] = blurred * spread**2 / radius

    discs = []
    for _ in range(_CANDIDATES):
        at, row, column = map(int, np.unravel_index(votes.argmax(), votes.shape))
        radius, near = float(_RADII[at]), round(0.5 * _RADII[at]) + 1
        discs.append(
            Circle((column + 0.5) / scale - 0.5, (row + 0.5) / scale - 0.5, radius / scale)
        )
        rows, columns = (
            slice(max(middle - near, 0), middle + near + 1) for middle in (row, column)
        )
        votes[max(at - 3, 0) : at + 4, rows, columns] = 0
    return discs


def _unlike_iris(plane: np.ndarray, pupil: Circle, iris: Circle) -> np.ndarray:
    """Over the iris's square: from -1 where a grey is usual for its ring, to 1 where it is not."""
    x, y = np.meshgrid(iris.x + iris.r * _ACROSS, iris.y + iris.r * _ACROSS)
    smooth = cv2.blur(plane, (max(round(iris.r * _STEP), 1),) * 2)
    patch = cv2.remap(smooth, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    depth = ring_depth(x, y, pupil, iris)
    inside = (depth > 0.05) & (depth < 0.95)
    beside = inside & (np.abs(y - iris.y) < 0.7 * np.abs(x - iris.x))  # no lid reaches here
    if len(np.unique(depth[beside])) < 8:  # too thin a ring to know its greys
        return np.zeros_like(depth)
    usual = np.polyval(np.polyfit(depth[beside], patch[beside], 3), depth)
    departure = np.abs(patch - usual)
    limit = max(3.2 * float(np.median(departure[beside])), _LEAST_LID_CONTRAST)
    return inside * (np.minimum(departure / limit, 2) - 1)


def _lid(votes: np.ndarray) -> tuple[float, float, float] | None:
    """The apex, tilt and arch of the parabola with most votes below it, in iris radii."""
    apex, tilt, arch = (
        axis.reshape(-1, 1)
        for axis in np.meshgrid(
            np.arange(0.2, 1, _STEP), np.linspace(-0.2, 0.2, 5), np.linspace(0.04, 0.28, 4)
        )
    )
    below = np.cumsum(votes[::-1], axis=0)[::-1]
    rows = np.rint((1 + apex + tilt * _ACROSS - arch * _ACROSS**2) / _STEP).astype(int)
    scores = below[rows.clip(0, len(votes) - 1), np.arange(len(_ACROSS))].sum(axis=1)
    best = int(scores.argmax())
    return (apex[best, 0], tilt[best, 0], arch[best, 0]) if scores[best] > _LID_VOTES else None
