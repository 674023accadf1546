"""Where each pixel of a dilated eye comes from.

A pixel keeps its ray from the pupil's centre, and its depth between the two edges. All is in
single precision and free of branches, so that the loops vectorise.
"""

import numpy as np
from numpy import float32

from eyeset.eye.compiled import lean
from eyeset.generators.dilation.ellipse import Ellipse, composed, inverse, point_at

Shapes = tuple[Ellipse, Ellipse, Ellipse]  # the old pupil, the new one and the iris
Pair = tuple[float32, float32]

_ONE, _TINY = float32(1), float32(1e-6)


@lean
def trace(
    xs: np.ndarray, ys: np.ndarray, columns: np.ndarray, y: float32, shapes: Shapes, elastic: bool
) -> None:
    """Fill in the points that some columns of a row sample."""
    for n in range(len(columns)):  # two short loops overlap better than one long one
        xs[n], ys[n] = _distances(columns[n], y, shapes)
    if elastic:  # one loop would work out both stretches for every pixel
        for n in range(len(columns)):
            xs[n], ys[n] = _source(columns[n], y, (xs[n], ys[n]), shapes, True)
    else:
        for n in range(len(columns)):
            xs[n], ys[n] = _source(columns[n], y, (xs[n], ys[n]), shapes, False)


@lean
def _distances(x: float32, y: float32, shapes: Shapes) -> Pair:
    """How far along its ray a pixel lies: with the new pupil's edge at 1, and with the limbus."""
    _, new, iris = shapes
    (cx, cy), (ex, ey) = _xy(new[0]), _xy(point_at(inverse(iris), new[0]))
    (ux, uy), (vx, vy) = _times(inverse(new), x - cx, y - cy), _times(inverse(iris), x - cx, y - cy)
    b, room = vx * ex + vy * ey, _ONE - ex * ex - ey * ey
    outer = (b + np.sqrt(b * b + room * (vx * vx + vy * vy))) * (_ONE / room)
    return max(np.sqrt(ux * ux + uy * uy), _ONE), outer


@lean
def _source(x: float32, y: float32, distances: Pair, shapes: Shapes, elastic: bool) -> Pair:
    (old, new, iris), (inner, outer) = shapes, distances
    (cx, cy), (ox, oy) = _xy(new[0]), _xy(old[0])
    # The weights of the old pupil's edge and of the limbus, each over the pixel's distance.
    scale = _ONE / max(inner - outer, _TINY)
    near, far = (_ONE - outer) * scale, (inner - _ONE) * scale
    depth = far * outer
    if elastic:
        before, after = float32(old[1].real / iris[1].real), float32(new[1].real / iris[1].real)
        depth = _depth_of_equal_area(depth, before, after)
        near, far = (_ONE - depth) / inner, depth / max(outer, _TINY)
    px, py = _times(composed(old, inverse(new)), x - cx, y - cy)
    sx = ox + depth * (cx - ox) + near * px + far * (x - cx)
    sy = oy + depth * (cy - oy) + near * py + far * (y - cy)
    return (sx, sy) if outer < _ONE else (x, y)


@lean
def _depth_of_equal_area(depth: float32, before: float32, after: float32) -> float32:
    radius = after + depth * (_ONE - after)
    share = (radius * radius - after * after) / (_ONE - after * after)
    return (np.sqrt(before * before + share * (_ONE - before * before)) - before) / (_ONE - before)


@lean
def _xy(point: complex) -> Pair:
    return float32(point.real), float32(point.imag)


@lean
def _times(ellipse: Ellipse, x: float32, y: float32) -> Pair:
    """`point_at`, less the centre."""
    (a, b), (c, d) = _xy(ellipse[1] + ellipse[2]), _xy(1j * (ellipse[1] - ellipse[2]))
    return a * x + c * y, b * x + d * y
