"""What stands in for tissue that cannot be seen: its mirror image, as deep in the iris."""

import numpy as np

from eyeset.eye.circles import length
from eyeset.eye.compiled import lean
from eyeset.generators.dilation.cutout import HIDDEN, value_at
from eyeset.generators.dilation.ellipse import (
    Ellipse,
    between,
    inverse,
    point_at,
    radius_in,
)

Mirror = tuple[complex, complex, complex]  # a point, its twin, and the turn from one to the other
NO_MIRROR = (-1e6 + 0j, 0j, 0j)
_ONE_MIRROR = 0.08  # of the iris's radius: how far from its own point a mirror serves


@lean
def stand_in(
    shows: np.ndarray, point: complex, pupil: Ellipse, iris: Ellipse, wanted: int, last: Mirror
) -> tuple[complex, Mirror]:
    """A hidden point's twin, or itself if it has none; and the mirror to try for the next one."""
    away = point - last[0]
    twin = last[1] + last[2] * away.conjugate()
    if length(away) < _ONE_MIRROR * iris[1].real and value_at(shows, twin, HIDDEN) == wanted:
        return twin, last
    inner, outer = radius_in(inverse(pupil), point), radius_in(inverse(iris), point)
    ring = between(pupil, iris, min(max(outer * (inner - 1) / max(inner - outer, 1e-6), 0.0), 1.0))
    twin = _twin(shows, point, ring, wanted)
    turn = (twin - ring[0]) * (point - ring[0])
    return twin, (point, twin, turn * (1 / (length(turn) + 1e-9)))


@lean
def _twin(shows: np.ndarray, point: complex, ring: Ellipse, wanted: int) -> complex:
    """Follow the point's ring both ways to the edge of what hides it, and then as far again."""
    arm, stride = point_at(inverse(ring), point), max(2 / ring[1].real, 0.02)
    step, turn, angle = complex(4 - stride**2, 4 * stride) * (1 / (4 + stride**2)), 1 + 0j, 0.0
    while angle < np.pi:
        turn, angle = turn * step, angle + stride
        for way in (turn, turn.conjugate()):
            edge = point_at(ring, arm * way)
            if value_at(shows, edge, HIDDEN) == wanted:
                beyond = point_at(ring, arm * way * way)
                return beyond if value_at(shows, beyond, HIDDEN) == wanted else edge
        if angle > 8 * stride:  # far from any edge, longer strides do
            step, stride = step * step, 2 * stride
    return point
