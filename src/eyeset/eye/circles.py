"""Fitting a circle to an outline that lids may have cut. Points are complex numbers, x + iy."""

import numpy as np

from eyeset.eye.compiled import kernel, lean

_POINTS, _STRIDE = 96, 8  # taken along an outline; between those that circles are tried through
_NO_CIRCLE = (0j, 1e9)


@kernel
def fitted(
    outline: np.ndarray, labels: np.ndarray, surround: int, middle: complex, least: float
) -> tuple[complex, float]:
    """The circle that holds an outline, and follows it wherever it has the label `surround`.

    `middle` and `least` are the centre and radius of the smallest circle that holds it.
    """
    whole, uncut = np.empty(len(outline), np.complex128), np.empty(len(outline), np.complex128)
    count = 0
    for n in range(len(outline)):
        whole[n] = complex(outline[n, 0], outline[n, 1]) - middle
        if _touches(labels, outline[n, 0], outline[n, 1], surround):
            uncut[count], count = whole[n], count + 1
    edge, whole = _evenly(uncut[:count] if 4 * count > len(outline) else whole), _evenly(whole)

    # Lids can hide over half a circle, but the flat side of an off-axis iris looks much the
    # same. So a circle well beyond the region is believed only if the edge is truly its arc.
    centre, radius = _least_squares(edge)
    believed = radius < 1.5 * least
    for n in range(_POINTS):
        believed &= abs(length(edge[n] - centre) - radius) < 0.8
        believed &= length(whole[n] - centre) < radius + 1
    if not believed:
        centre, radius = _consensus(edge, whole, least)
    return middle + centre, radius


@lean
def length(point: complex) -> float:
    return np.sqrt(point.real * point.real + point.imag * point.imag)  # `abs` is far slower


@kernel
def _consensus(edge: np.ndarray, whole: np.ndarray, least: float) -> tuple[complex, float]:
    """Of the circles little larger than the enclosing one, that which most of the edge follows."""
    largest, slack = 1.06 * least, 0.7 + 0.02 * least
    best = (0j, least)
    lowest = _misfit(best, edge, whole, slack)
    for a in range(0, _POINTS, _STRIDE):
        for b in range(a + _STRIDE, _POINTS, _STRIDE):
            for c in range(b + _STRIDE, _POINTS, _STRIDE):
                circle = _circumcircle(edge[a], edge[b], edge[c])
                misfit = _misfit(circle, edge, whole, slack) if circle[1] < largest else lowest
                if misfit < lowest:
                    best, lowest = circle, misfit
    near, count = np.empty_like(edge), 0
    for point in edge:
        if abs(length(point - best[0]) - best[1]) < slack:
            near[count], count = point, count + 1
    refined = _least_squares(near[:count]) if count >= 12 else best
    return refined if refined[1] < largest else best


@lean
def _misfit(
    circle: tuple[complex, float], edge: np.ndarray, whole: np.ndarray, slack: float
) -> float:
    (centre, radius), total = circle, 0.0
    for n in range(len(edge)):
        total += min(abs(length(edge[n] - centre) - radius), slack)
        total += max(length(whole[n] - centre) - radius - slack, 0.0)
    return total


@lean
def _touches(labels: np.ndarray, x: int, y: int, label: int) -> bool:
    height, width = labels.shape
    across = labels[y, max(x - 1, 0)] == label or labels[y, min(x + 1, width - 1)] == label
    return across or labels[max(y - 1, 0), x] == label or labels[min(y + 1, height - 1), x] == label


@kernel
def _evenly(points: np.ndarray) -> np.ndarray:
    chosen = np.empty(_POINTS, np.complex128)
    for n in range(_POINTS):
        chosen[n] = points[n * len(points) // _POINTS]
    return chosen


@lean
def _circumcircle(a: complex, b: complex, c: complex) -> tuple[complex, float]:
    b, c = b - a, c - a
    area = (b.conjugate() * c).imag
    if abs(area) < 1e-6:
        return _NO_CIRCLE
    offset = b * c * (b - c).conjugate() * (-0.5j / area)
    return a + offset, length(offset)


@lean
def _least_squares(points: np.ndarray) -> tuple[complex, float]:
    """Kåsa's fit, from the moments of the points about their mean."""
    mean = stretch = skew = 0j
    spread, share = 0.0, 1 / len(points)
    for point in points:
        mean += share * point
    for point in points:
        arm = point - mean
        square = share * (arm * arm.conjugate()).real
        spread, stretch, skew = spread + square, stretch + share * arm * arm, skew + square * arm
    breadth = spread**2 - length(stretch) ** 2
    if breadth <= 1e-9 * spread**2:  # a straight line
        return _NO_CIRCLE
    offset = (spread * skew - stretch * skew.conjugate()) * (1 / breadth)
    return mean + offset, np.sqrt(spread + length(offset) ** 2)
