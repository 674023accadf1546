"""The pupil's edge and the limbus as ellipses, from what a mask shows of them."""

import numpy as np

from eyeset.eye.circles import length
from eyeset.eye.compiled import integer, kernel, lean
from eyeset.eye.regions import IRIS, SCLERA
from eyeset.generators.dilation.cutout import value_at
from eyeset.generators.dilation.ellipse import (
    Ellipse,
    between,
    inverse,
    mapped,
    point_at,
    reach,
)

_COUNT = 48
_RAYS = np.exp(2j * np.pi * (np.arange(_COUNT) + 0.5) / _COUNT)
_TOLERANCES = (0.3, 0.15, 0.08, 0.05, 0.05)  # of a radius, for each round of the fit
_UNDER_A_LID = 0.04  # of a radius: an edge this far inside may be a lid's
_DAMPING = 0.3  # holds what the visible arcs leave open near the first guess
_ROUND = 0.75  # pixels: a fit this near the circle only shows the mask's own grain
_BEYOND, _ANY_LABEL = 4, 0b1111  # what lies outside the frame; a bit for each label


@kernel
def boundaries(
    mask: np.ndarray, pupil: Ellipse, iris: Ellipse, labels: tuple[int, int], has_sclera: bool
) -> tuple[Ellipse, Ellipse]:
    """Two circles, bent to the mask. `labels` are what it calls the iris and the pupil."""
    edge = _edge(mask, pupil, (0.4, 1.6), (1 << labels[1], labels[0]))
    inner = _believed(_fitted(edge, pupil, 1.0)[0], pupil)

    beyond = 1 << SCLERA if has_sclera else _ANY_LABEL
    edge = _edge(mask, iris, (1.25, 0.4), (beyond, integer(IRIS)))
    lids = 1.0 if has_sclera else _UNDER_A_LID
    outer, misfit = _fitted(edge, iris, lids)
    # A slanted view flattens both alike, so the pupil says what the lids hide of the limbus.
    if inner[2] != 0:
        flatness = inner[2] * (1 / inner[1].real)
        size = iris[1] * (1 / (1 + length(flatness)))
        flatter, its_misfit = _fitted(edge, (iris[0], size, size * flatness), lids)
        outer = flatter if its_misfit < misfit else outer
    outer = _believed(outer, iris)
    return (inner, outer) if reach(inner, outer) < 0.97 else (pupil, iris)


@kernel
def resized(
    circles: tuple[Ellipse, Ellipse], pupil: Ellipse, iris: Ellipse, ratio: float
) -> tuple[complex, Ellipse]:
    """The pupil at `ratio`: the centre of its circle, and its edge.

    It keeps its place and shape, but for what would bring it too near the limbus.
    """
    centre, middle, radius = circles[0][0], circles[1][0], circles[1][1].real
    was, offset = circles[0][1].real / radius, length(centre - middle) / radius
    scaled = mapped((centre * (1 - ratio / was), complex(ratio / was), 0j), pupil)
    concentric = (iris[0], ratio * iris[1], ratio * iris[2])

    before = max(reach(pupil, iris) - was, offset)
    after = max(reach(scaled, iris) - ratio, offset, 1e-9)
    given_up = max(1 - max(0.5, before / (1 - was)) * (1 - ratio) / after, 0)
    return centre + given_up * (middle - centre), between(scaled, concentric, given_up)


@kernel
def _edge(
    mask: np.ndarray, circle: Ellipse, span: tuple[float, float], labels: tuple[int, int]
) -> np.ndarray:
    """Where rays, followed over this span of radii, first meet a label.

    `labels` are the bits of those that it must be met from, and the label itself.
    """
    centre, radius, way = circle[0], circle[1].real, 1 if span[0] < span[1] else -1
    first, last = int(span[0] * radius) + (way < 0), int(span[1] * radius) + way
    found, count, stride = np.empty(_COUNT, np.complex128), 0, int(np.sqrt(radius) / 2) + 1
    for ray in _RAYS:
        start, step = centre + first * ray, way * ray
        taken, before, label = 0, _BEYOND, value_at(mask, start, _BEYOND)
        for leap in (stride, 1):
            while label != labels[1] and taken + leap <= way * (last - first):
                ahead = value_at(mask, start + (taken + leap) * step, _BEYOND)
                if ahead == labels[1] and leap > 1:
                    break
                taken, before, label = taken + leap, label, ahead
        if label == labels[1] and labels[0] >> before & 1:
            found[count], count = start + (taken - 0.5) * step, count + 1
    return found[:count]


@kernel
def _fitted(edge: np.ndarray, ellipse: Ellipse, inside: float) -> tuple[Ellipse, float]:
    """Robust Gauss-Newton on five harmonics of the radius. Also gives the last round's misfit.

    `inside` limits the tolerance for points that fall short of the ellipse.
    """
    terms, system, misfit = np.zeros((6, _COUNT), np.float32), np.empty((5, 6)), 0.0
    if len(edge) < _COUNT // 6:
        return ellipse, misfit
    for tolerance in _TOLERANCES:
        back, misfit = inverse(ellipse), 0.0
        for n in range(len(edge)):
            unit = point_at(back, edge[n])
            radius = length(unit) + 1e-9
            x, y, miss = unit.real * (1 / radius), unit.imag * (1 / radius), radius - 1
            spread = min(inside, tolerance) if miss < 0 else tolerance
            weight = spread * spread / (spread * spread + miss * miss)
            misfit += max(miss, min(-miss, spread))
            terms[0, n], terms[1, n], terms[2, n] = weight * x, weight * y, weight
            terms[3, n], terms[4, n] = weight * (x * x - y * y), weight * 2 * x * y
            terms[5, n] = weight * miss
        x, y, growth, plus, cross = _least_squares(terms, system)
        ellipse = mapped(ellipse, (complex(x, y), complex(1 + growth), complex(plus, cross)))
    return ellipse, misfit


@lean
def _least_squares(terms: np.ndarray, system: np.ndarray) -> tuple[float, ...]:
    """The last of `terms` from the others, damped. LAPACK would take longer than the whole fit."""
    for row in range(5):
        for column in range(row, 6):
            total = np.float32(0)
            for n in range(terms.shape[1]):
                total += terms[row, n] * terms[column, n]
            system[row, column] = total + _DAMPING * (row == column)
        for column in range(row):
            system[row, column] = system[column, row]
    for pivot in range(5):
        scale = 1 / system[pivot, pivot]
        for column in range(6):
            system[pivot, column] *= scale
        for row in range(5):
            factor = system[row, pivot] * (row != pivot)
            for column in range(6):
                system[row, column] -= factor * system[pivot, column]
    return system[0, 5], system[1, 5], system[2, 5], system[3, 5], system[4, 5]


@lean
def _believed(fit: Ellipse, circle: Ellipse) -> Ellipse:
    shift, growth, skew = length(fit[0] - circle[0]), length(fit[1] - circle[1]), length(fit[2])
    plausible = max(shift, growth) < 0.45 * circle[1].real and skew < 0.4 * fit[1].real
    return fit if plausible and shift + growth + skew > _ROUND else circle
