"""Fitting the pupil's and the iris's circles to the edges of a photograph.

Round a guessed centre, in log-polar coordinates, a circle is nearly a straight line, and moving
its centre bends that line alike at every radius. So one unrolling scores many circles.
"""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import grey
from eyeset.eye.regions import filled

_ANGLES, _FINER = 72, 4  # directions that are scored; samples across each cell
_HALF_CONTRAST = 0.06  # a step of log grey that counts for half: no few bright edges can decide
_BLACK, _WHITE = 14, 240
_DILATIONS = (0.12, 0.78)
_PUPIL_SOFTNESS, _LIMBUS_SOFTNESS = 0.012, 0.02  # in radii
_FAINT = 0.25  # less support than this is no edge

_AROUND = np.exp(2j * np.pi * (np.arange(_ANGLES) + 0.5) / _ANGLES)
_EVENLY = np.ones(_ANGLES)
_SIDEWAYS = 0.15 + _AROUND.real**2  # lids hide the limbus above and below
_OFFSETS = np.array([complex(x, y) for x in range(-3, 4) for y in range(-3, 4)])
_BENDS = np.rint(_FINER * (_OFFSETS[:, None] * _AROUND.conj()).real).astype(int)
_MARGIN = int(_BENDS.max())


class Edge(NamedTuple):
    circle: Circle
    support: float  # up to 1: how much of it goes from dark to light, outwards


class Ring(NamedTuple):
    pupil: Circle
    iris: Circle
    evidence: float  # up to 1: both are edges, and the pupil is the darker


class Photograph:
    """A uint8 image, as planes of log grey that are NaN where they say nothing of the eye."""

    def __init__(self, image: np.ndarray) -> None:
        self.logs = _logs(grey(image))
        self.lit = _inside_surround(image)
        self.for_limbus = np.where(self.lit, self.logs, np.float32("nan"))
        # A brown iris stands out from its pupil in red. Glints have edges of their own.
        red = image[..., 0] if image.ndim == 3 else image
        reach = np.ones((2 * (max(red.shape) // 250) + 3,) * 2, np.uint8)
        glints = cv2.dilate((grey(image) >= _WHITE).view(np.uint8), reach).view(bool)
        self.for_pupil = np.where(self.lit & ~glints, _logs(red), np.float32("nan"))

    @cached_property
    def has_surround(self) -> bool:
        return bool(self.lit.mean() < 0.9)

    def ring_near(self, pupil: Circle, iris: Circle | None = None) -> Ring:
        """The circles that the edges show, near a guess at the pupil and perhaps at the iris."""
        inner = _closing_in(self.for_pupil, pupil, 0.2, _PUPIL_SOFTNESS, _EVENLY)
        if inner.support < _FAINT:
            inner = inner._replace(circle=pupil)
        if iris:
            plane = _without(self.for_limbus, inner.circle)
            outer = _closing_in(plane, iris, 0.06, _LIMBUS_SOFTNESS, _SIDEWAYS)
            outer = outer if outer.support >= _FAINT else outer._replace(circle=iris)
        else:
            outer = self._limbus_round(inner.circle)
        evidence = 0.0
        if Geometry(inner.circle, outer.circle).ring():
            darker = self._darker(inner.circle, outer.circle)
            evidence = max(inner.support, 0) * max(outer.support, 0) * darker
        return Ring(inner.circle, outer.circle, evidence)

    def _limbus_round(self, pupil: Circle) -> Edge:
        def search(plane: np.ndarray) -> Edge:
            least, most = (pupil.r / dilation for dilation in _DILATIONS[::-1])
            middle, span = pupil._replace(r=np.sqrt(least * most)), np.log(most / least) / 2
            rough = _strongest(plane, middle, span, 0.035, 0.035, _SIDEWAYS)
            return _closing_in(plane, rough.circle, 0.05, _LIMBUS_SOFTNESS, _SIDEWAYS)

        limbus = search(_without(self.for_limbus, pupil))
        if not self.has_surround:
            return limbus
        if limbus.support < _FAINT:
            # With no sclera in view, the iris ends where the black begins.
            rim = search(-self.logs)
            return Edge(rim.circle, min(rim.support, _FAINT))
        # The inner edge of a two-toned iris can outdo a limbus that the surround half hides.
        beyond = search(_without(self.for_limbus, limbus.circle))
        return beyond if beyond.support > max(1.4 * _FAINT, 0.6 * limbus.support) else limbus

    def _darker(self, pupil: Circle, iris: Circle) -> float:
        """From 0 to 1: how much darker the pupil is than the iris beside it."""
        shares = np.linspace(0.15, 0.85, 8)
        inside, beside = (
            _sampled(self.for_pupil, pupil, radii, _AROUND)
            for radii in (pupil.r * shares, pupil.r + 0.6 * (iris.r - pupil.r) * shares)
        )
        if np.isnan(inside).all() or np.isnan(beside).all():
            return 0.0
        contrast = max(float(np.nanquantile(beside, 0.3) - np.nanquantile(inside, 0.4)), 0)
        return contrast / (contrast + 0.15)


def _logs(plane: np.ndarray) -> np.ndarray:
    return cv2.LUT(plane, np.log(np.arange(256, dtype=np.float32) + 20))


def _without(plane: np.ndarray, disc: Circle) -> np.ndarray:
    """`plane` with a disc blanked out, since its edge would pass for the limbus."""
    centre = round(disc.x), round(disc.y)
    return cv2.circle(plane.copy(), centre, round(1.2 * disc.r), (np.nan,), cv2.FILLED)


def _inside_surround(image: np.ndarray) -> np.ndarray:
    """False in the black that an eyepiece or a slit lamp leaves round the picture."""
    greys = cv2.medianBlur(grey(image), 5)
    corners = greys[[0, 0, -1, -1], [0, -1, 0, -1]]
    lit = greys > _BLACK + (corners.min() if corners.max() < 2 * _BLACK else 0)
    pieces, _ = cv2.findContours(lit.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [piece for piece in pieces if cv2.contourArea(piece) > lit.size / 100]
    hull = filled(lit.shape, [cv2.convexHull(np.vstack(large))]) if large else np.ones_like(lit)
    return cv2.erode(hull.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)


def _closing_in(
    plane: np.ndarray, guess: Circle, reach: float, softness: float, weights: np.ndarray
) -> Edge:
    """Ever finer searches. `reach` is how far off the guess may be, in radii."""
    softness, step = max(softness, 0.8 / max(guess.r, 4)), reach / 3
    while True:
        edge = _strongest(plane, guess, 4 * step, step, max(step, softness), weights)
        if step * guess.r < 0.4 or step < 0.004:
            break
        guess, step = edge.circle, step / 3
    # Support is taken at one softness, so that a sharp pupil and a soft limbus compare.
    return Edge(edge.circle, _strongest(plane, edge.circle, 0, 0.01, 0.035, weights).support)


def _strongest(
    plane: np.ndarray, guess: Circle, span: float, step: float, softness: float, weights: np.ndarray
) -> Edge:
    """The best circle within `span` of the guess's log radius and three steps of its centre."""
    fine = step / _FINER
    radii, blur = round(span / fine), softness / fine
    border = _MARGIN + round(2 * blur)
    logs = fine * (np.arange(-radii - border, radii + border + 2) - 0.5)
    around = np.exp(2j * np.pi * (np.arange(_ANGLES * _FINER) + 0.5) / (_ANGLES * _FINER))
    rises = np.nan_to_num(np.diff(_sampled(plane, guess, guess.r * np.exp(logs), around)))
    rises = rises.reshape(_ANGLES, _FINER, -1).mean(axis=1)
    rises = cv2.GaussianBlur(rises, (2 * round(2.5 * blur) + 1, 1), blur) * (2.5 * blur)
    votes = rises / (np.abs(rises) + 2.5 * _HALF_CONTRAST) * (weights / weights.sum())[:, None]
    windows = np.lib.stride_tricks.sliding_window_view(votes, 2 * radii + 1, axis=1)
    scores = windows[np.arange(_ANGLES), _BENDS + border].sum(axis=1)
    offset, at = np.unravel_index(scores.argmax(), scores.shape)
    radius = guess.r * np.exp(fine * (at - radii))
    centre = complex(guess.x, guess.y) + radius * step * _OFFSETS[offset]
    return Edge(Circle(float(centre.real), float(centre.imag), float(radius)), float(scores.max()))


def _sampled(plane: np.ndarray, at: Circle, radii: np.ndarray, around: np.ndarray) -> np.ndarray:
    """Directions x radii, NaN beyond the frame."""
    x, y = (
        np.outer(part, radii).astype(np.float32) + np.float32(centre)
        for part, centre in ((around.real, at.x), (around.imag, at.y))
    )
    return cv2.remap(plane, x, y, cv2.INTER_LINEAR, borderValue=(np.nan,))
