"""The pupil's edge and the limbus as ellipses, from what a mask shows of them."""

import numpy as np
from numba import njit

from eyeset.eye.regions import IRIS, SCLERA
from eyeset.generators.dilation.ellipse import Ellipse, inverse, mapped, point_at, reach
from eyeset.generators.dilation.rays import FAST, value_at

_RAYS = np.exp(2j * np.pi * (np.arange(48) + 0.5) / 48)
_TOLERANCES = (0.3, 0.15, 0.08, 0.05, 0.05)  # of a radius, for each round of the fit
_UNDER_A_LID = 0.04  # of a radius: an edge this far inside may be a lid's
_DAMPING = 0.3  # holds what the visible arcs leave open near the first guess
_ROUND = 0.75  # pixels: a fit this near the circle only shows the mask's own grain


@njit(cache=True, **FAST)
def boundaries(
    mask: np.ndarray, pupil: Ellipse, iris: Ellipse, labels: tuple[int, int], has_sclera: bool
) -> tuple[Ellipse, Ellipse]:
    """Two circles, bent to the mask. `labels` are what it calls the iris and the pupil."""
    edge = _pupil_edge(mask, pupil, labels)
    inner = _believed(_fitted(edge, pupil, False)[0], pupil)

    # A slanted view flattens both alike, so the pupil says what the lids hide of the limbus.
    edge, flatness = _limbus(mask, iris, has_sclera), inner[2] / inner[1]
    size = iris[1] / (1 + abs(flatness))
    outer, misfit = _fitted(edge, (iris[0], size, size * flatness), not has_sclera)
    rounder, its_misfit = _fitted(edge, iris, not has_sclera)
    outer = _believed(rounder if its_misfit <= misfit else outer, iris)
    return (inner, outer) if reach(inner, outer) < 0.97 else (pupil, iris)


@njit(**FAST)
def _pupil_edge(mask: np.ndarray, pupil: Ellipse, labels: tuple[int, int]) -> np.ndarray:
    radius, found, count = pupil[1].real, np.empty(len(_RAYS), np.complex128), 0
    for ray in _RAYS[: len(_RAYS) * (labels[0] != labels[1])]:
        before = -1
        for distance in range(int(0.4 * radius), int(1.6 * radius) + 2):
            label = value_at(mask, pupil[0] + distance * ray, -1)
            if (label, before) == labels:
                found[count], count = pupil[0] + (distance - 0.5) * ray, count + 1
                break
            before = label
    return found[:count]


@njit(**FAST)
def _limbus(mask: np.ndarray, iris: Ellipse, has_sclera: bool) -> np.ndarray:
    radius, found, count = iris[1].real, np.empty(len(_RAYS), np.complex128), 0
    for ray in _RAYS:
        beyond = -1
        for distance in range(int(1.25 * radius) + 1, int(0.4 * radius), -1):
            label = value_at(mask, iris[0] + distance * ray, -1)
            if label == IRIS:
                if beyond == SCLERA or (beyond >= 0 and not has_sclera):
                    found[count], count = iris[0] + (distance + 0.5) * ray, count + 1
                break
            beyond = label
    return found[:count]


@njit(**FAST)
def _fitted(edge: np.ndarray, ellipse: Ellipse, has_lids: bool) -> tuple[Ellipse, float]:
    """Robust Gauss-Newton on five harmonics of the radius. Also gives the last round's misfit."""
    system, misfit = np.empty((5, 6)), 0.0
    if len(edge) < len(_RAYS) // 6:
        return ellipse, misfit
    for tolerance in _TOLERANCES:
        back, misfit = inverse(ellipse), 0.0
        system[:] = 0
        for point in edge:
            unit = point_at(back, point)
            radius = np.sqrt(unit.real**2 + unit.imag**2) + 1e-9
            x, y, miss = unit.real / radius, unit.imag / radius, radius - 1
            spread = _UNDER_A_LID if has_lids and miss < 0 else tolerance
            weight, misfit = (
                1 / (1 + (miss / spread) ** 2) ** 2,
                misfit + max(miss, min(-miss, spread)),
            )
            terms = (x, y, 1.0, x * x - y * y, 2 * x * y, miss)
            for row in range(5):
                for column in range(6):
                    system[row, column] += weight * terms[row] * terms[column]
        x, y, growth, plus, cross = _solved(system)
        ellipse = mapped(ellipse, (complex(x, y), complex(1 + growth), complex(plus, cross)))
    return ellipse, misfit


@njit(**FAST)
def _solved(system: np.ndarray) -> np.ndarray:
    """Damped normal equations, in place. A call to LAPACK would take longer than the whole fit."""
    for pivot in range(5):
        system[pivot, pivot] += _DAMPING
    for pivot in range(5):
        for row in range(5):
            factor = (system[row, pivot] - (row == pivot)) / system[pivot, pivot]
            for column in range(6):
                system[row, column] -= factor * system[pivot, column]
    return system[:, 5]


@njit(**FAST)
def _believed(fit: Ellipse, circle: Ellipse) -> Ellipse:
    shift, growth, skew = abs(fit[0] - circle[0]), abs(fit[1] - circle[1]), abs(fit[2])
    plausible = max(shift, growth) < 0.45 * circle[1].real and skew < 0.4 * fit[1].real
    return fit if plausible and shift + growth + skew > _ROUND else circle
