"""Where each pixel of a dilated eye comes from."""

import numpy as np
from numba import njit
from numba.extending import register_jitable

from eyeset.generators.dilation.ellipse import Ellipse, between, inverse, mapped, point_at, reach

TISSUE, PUPIL, HIDDEN = 0, 1, 255  # what a pixel shows

FAST = {"nogil": True, "fastmath": True, "error_model": "numpy"}
inlined = njit(forceinline=True, **FAST)

_ONE, _TINY = np.float32(1), np.float32(1e-6)

for _function in (between, inverse, mapped, point_at, reach):
    register_jitable(forceinline=True, **FAST)(_function)


@inlined
def sources(
    xs: np.ndarray,
    ys: np.ndarray,
    left: int,
    row: int,
    shapes: tuple[Ellipse, Ellipse, Ellipse],
    elastic: bool,
) -> None:
    """Fill in what a run of pixels samples, given the old pupil, the new one and the iris.

    A pixel keeps its ray from the pupil's centre, and its depth between the two edges.
    """
    old, new, iris = shapes
    to_pupil, to_iris, from_pupil = _matrix(inverse(new)), _matrix(inverse(iris)), _matrix(old)
    (cx, cy), (ox, oy), (ex, ey) = _xy(new[0]), _xy(old[0]), _xy(point_at(inverse(iris), new[0]))
    room, y = _ONE - ex * ex - ey * ey, np.float32(row)
    before, after = np.float32(old[1].real / iris[1].real), np.float32(new[1].real / iris[1].real)
    for n in range(len(xs)):  # free of branches, so that it vectorises
        x = np.float32(np.int32(left) + np.int32(n))
        dx, dy = x - cx, y - cy
        (ux, uy), (vx, vy) = _times(to_pupil, dx, dy), _times(to_iris, dx, dy)
        # How far along its ray the pixel lies: with the pupil's edge at 1, and with the limbus.
        inner, b = max(np.sqrt(ux * ux + uy * uy), _ONE), vx * ex + vy * ey
        outer = min(max((b + np.sqrt(b * b + room * (vx * vx + vy * vy))) / room, _TINY), _ONE)
        depth = outer * (inner - _ONE) / max(inner - outer, _TINY)
        if elastic:
            depth = _depth_of_equal_area(depth, before, after)
        (px, py), rest = _times(from_pupil, ux, uy), _ONE - depth
        near, far = rest / inner, depth / outer
        xs[n] = rest * ox + near * px + depth * cx + far * dx if outer < _ONE else x
        ys[n] = rest * oy + near * py + depth * cy + far * dy if outer < _ONE else y


@inlined
def stand_in(
    shows: np.ndarray,
    point: complex,
    pupil: Ellipse,
    iris: Ellipse,
    wanted: int,
    otherwise: complex,
) -> complex:
    """For a hidden point: one as deep in the iris, mirrored at the edge of what hides it."""
    inner, outer = radius_in(inverse(pupil), point), radius_in(inverse(iris), point)
    ring = between(pupil, iris, min(max(outer * (inner - 1) / max(inner - outer, 1e-6), 0.0), 1.0))
    arm, stride = point_at(inverse(ring), point), max(2 / ring[1].real, 0.02)
    step, turn, angle = complex(4 - stride**2, 4 * stride) * (1 / (4 + stride**2)), 1 + 0j, 0.0
    while angle < np.pi:
        turn, angle = turn * step, angle + stride
        for way in (turn, turn.conjugate()):
            if value_at(shows, point_at(ring, arm * way), HIDDEN) == wanted:
                beyond = point_at(ring, arm * way * way)
                clear = value_at(shows, beyond, HIDDEN) == wanted
                return beyond if clear else point_at(ring, arm * way)
        if angle > 8 * stride:  # far from any edge, longer strides do
            step, stride = step * step, 2 * stride
    return otherwise


@inlined
def value_at(plane: np.ndarray, point: complex, outside: int) -> int:
    x, y = np.uint64(int(point.real + 1.5) - 1), np.uint64(int(point.imag + 1.5) - 1)
    inside = x < np.uint64(plane.shape[1]) and y < np.uint64(plane.shape[0])
    return plane[y, x] if inside else outside


@inlined
def radius_in(back: Ellipse, point: complex) -> float:
    """1 on the edge of the ellipse whose inverse is `back`."""
    unit = point_at(back, point)
    return np.sqrt(unit.real**2 + unit.imag**2)


@inlined
def _depth_of_equal_area(depth: np.float32, before: np.float32, after: np.float32) -> np.float32:
    radius = after + depth * (_ONE - after)
    share = (radius * radius - after * after) / (_ONE - after * after)
    return (np.sqrt(before * before + share * (_ONE - before * before)) - before) / (_ONE - before)


@inlined
def _xy(point: complex) -> tuple[np.float32, np.float32]:
    return np.float32(point.real), np.float32(point.imag)


@inlined
def _matrix(ellipse: Ellipse) -> tuple[np.float32, ...]:
    return _xy(ellipse[1] + ellipse[2]) + _xy(1j * (ellipse[1] - ellipse[2]))


@inlined
def _times(m: tuple[np.float32, ...], x: np.float32, y: np.float32) -> tuple[np.float32, ...]:
    return m[0] * x + m[2] * y, m[1] * x + m[3] * y
