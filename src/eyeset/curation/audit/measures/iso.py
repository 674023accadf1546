"""Ten measures of iris image quality, after ISO/IEC 29794-6. `dilation` is an index column."""

from typing import Any, ClassVar

import cv2
import numpy as np

from eyeset.curation.audit.greys import histogram, quantile, relate_to_sensor
from eyeset.curation.audit.measure import Measure, Survey
from eyeset.curation.audit.view import FROM_CENTRE, View
from eyeset.eye.geometry import Circle
from eyeset.eye.regions import IRIS, PUPIL, SCLERA, grown, outlines

_QUARTER = np.array(
    [[0, 1, 1, 2, 2], [1, 2, 4, 5, 5], [1, 4, 5, 3, 0], [2, 5, 3, -12, -24], [2, 5, 0, -24, -40]],
    np.float32,
)
_LAPLACIAN = np.pad(_QUARTER, (0, 4), "reflect")
_SHORTEST_EDGE = 16  # pixels
_HALF_SHARP = 1_800_000
_ANGLES, _HARMONICS = np.linspace(-np.pi, np.pi, 64, endpoint=False), 16
_Y, _X = (axis.astype(np.float32) for axis in np.mgrid[tuple(map(slice, FROM_CENTRE.shape))])
_BESIDE_IRIS = (FROM_CENTRE >= 1.1) & (FROM_CENTRE <= 1.2)
# With the least median to hold rows against: for a contrast, half of what is recommended.
_BY_SENSOR = {
    "iris_sclera_contrast": 2.5,
    "iris_pupil_contrast": 15,
    "grey_scale_use": 0,
    "iris_radius": 0,
}


class Iso(Measure):
    columns: ClassVar = {
        "usable_iris_area": "Per cent of the iris's ring that is visible.",
        "iris_sclera_contrast": "100 (S - I) / (S + I - 2P), of medians, in its best colour.",
        "iris_pupil_contrast": "100 w / (0.75 + w), where w = (I - P) / (20 + P).",
        "pupil_circularity": "100 less the power of harmonics 1 to 16 of the pupil's radii.",
        "pupil_irregularity": "Per cent by which the pupil's edge on the iris misses an ellipse.",
        "grey_scale_use": "Entropy of the greys round the eye, in bits.",
        "iris_radius": "In pixels.",
        "concentricity": "100 (1 - distance between the centres / iris radius).",
        "margin": "Room between the iris and the frame, per cent of what is recommended.",
        "sharpness": "From the iris's response to a Laplacian of Gaussian, 0 to 100.",
        **{f"{name}_ratio": "Over the median of the same sensor's rows." for name in _BY_SENSOR},
    }
    needs = "the iris and pupil as masks or circles, and for a ratio, a sensor that shows them"

    def take(self, view: View) -> dict[str, Any]:
        shares = histogram(view.close.grey) / view.close.grey.size
        taken = {"grey_scale_use": -(shares * np.log2(shares + 1e-12)).sum()}
        pupil, iris = view.sample.geometry.pupil, view.sample.geometry.iris
        taken["sharpness"] = _sharpness(view.grey, view.iris)
        if iris:
            taken |= {"iris_radius": iris.r, "margin": _margin(iris, *view.sample.size)}
        if iris and pupil and view.iris:
            taken |= _ring(view, view.close.placed(pupil), pupil.r / iris.r)
        # The rest says more of who drew the eye than of the image.
        if iris and pupil and not (view.modelled and view.sample.geometry_source == "mask"):
            apart = np.hypot(iris.x - pupil.x, iris.y - pupil.y)
            taken["concentricity"] = 100 * (1 - apart / iris.r)
        mask = None if view.modelled else view.sample.mask
        if pupil and mask is not None and "pupil" in view.sample.regions:
            around = np.pad(mask[_box(pupil, 2)], 1)
            if (drawn := outlines(around == PUPIL)) and len(drawn[0]) >= _SHORTEST_EDGE:
                taken["pupil_circularity"] = _circularity(drawn[0].reshape(-1, 2))
                taken["pupil_irregularity"] = _irregularity(drawn[0].reshape(-1, 2), around == IRIS)
        return taken

    def compare(self, survey: Survey) -> None:
        for column, least in _BY_SENSOR.items():
            relate_to_sensor(survey, column, least)


def _ring(view: View, pupil: Circle, dilation: float) -> dict[str, Any]:
    """The measures that need both circles."""
    greys, mask, regions = view.close.grey, view.close.mask, view.sample.regions
    from_pupil = cv2.magnitude(_X - pupil.x, _Y - pupil.y) / pupil.r
    ring = (FROM_CENTRE <= 1) & (from_pupil > 1)
    taken: dict[str, Any] = {}
    iris, sclera, dark = ring, _BESIDE_IRIS, from_pupil < 0.8
    if mask is not None:
        if "iris" in regions and ring.any():
            iris = ring & (mask == IRIS) & view.in_frame()
            taken["usable_iris_area"] = 100 * np.count_nonzero(iris) / np.count_nonzero(ring)
        sclera = sclera & (mask == SCLERA) if "sclera" in regions else sclera
        dark = dark & (mask == PUPIL) if "pupil" in regions else dark

    middle = (1 + dilation) / 2
    inner = iris & (middle > FROM_CENTRE) & (from_pupil > 1.1)
    outer = iris & (middle <= FROM_CENTRE) & (FROM_CENTRE <= 0.9)
    p, near = (quantile(histogram(greys, part)) for part in (dark, inner))
    if p is not None and near is not None:
        weber = max(near - p, 0) / (20 + p)
        taken["iris_pupil_contrast"] = 100 * weber / (0.75 + weber)
    for channel in view.close_channels():  # a blue iris can have just the grey of its sclera
        p, far, s = (quantile(histogram(channel, part)) for part in (dark, outer, sclera))
        if p is not None and far is not None and s is not None:
            floor = min(p, far, s)  # a reflection can make the pupil the brighter
            contrast = 100 * abs(s - far) / max(s + far - 2 * floor, 1)
            taken["iris_sclera_contrast"] = max(contrast, taken.get("iris_sclera_contrast", 0))
    return taken


def _margin(iris: Circle, width: int, height: int) -> float:
    beside = min(iris.x, width - 1 - iris.x) / iris.r - 1
    above = min(iris.y, height - 1 - iris.y) / iris.r - 1
    return 100 * max(min(1, beside / 0.6, above / 0.2), 0)


def _sharpness(greys: np.ndarray, iris: Circle | None) -> float | None:
    part = greys if iris is None else greys[_box(iris, 1)]
    if not part.size:
        return None
    power = cv2.norm(cv2.filter2D(part, cv2.CV_32F, _LAPLACIAN), cv2.NORM_L2SQR) / part.size
    return 100 * power**2 / (power**2 + _HALF_SHARP**2)


def _circularity(outline: np.ndarray) -> float:
    """Radii are in per cent of their mean, so that the size of the image does not count."""
    points = outline @ (1, 1j)
    points -= points.mean()
    radii = np.interp(_ANGLES, np.angle(points), np.abs(points), period=2 * np.pi)
    harmonics = np.fft.rfft(100 * radii / radii.mean(), norm="forward")[1 : _HARMONICS + 1]
    return max(100 - float((np.abs(harmonics) ** 2).sum()), 0)


def _irregularity(outline: np.ndarray, iris: np.ndarray) -> float | None:
    """A sound pupil is oval when seen from the side, and a lid or the frame may cut it."""
    edge = outline[grown(iris, 1)[outline[:, 1], outline[:, 0]]]
    thickness, length = sorted(cv2.minAreaRect(outline)[1])
    if len(edge) < _SHORTEST_EDGE or thickness < length / 5:  # a sliver has no shape to speak of
        return None
    centre, (width, height), angle = cv2.fitEllipseDirect(edge)
    if not min(width, height) > 1:
        return None
    turned = (edge - centre) @ (1, 1j) * np.exp(-1j * np.radians(angle))
    depth = 2 * np.hypot(turned.real / width, turned.imag / height)
    misses = np.abs(turned) * (1 - 1 / np.maximum(depth, 0.1))
    beyond_pixels = max(np.mean(misses**2) - 0.1, 0)  # the grid alone roughens an edge so much
    return 100 * float(np.sqrt(beyond_pixels)) / cv2.minEnclosingCircle(edge)[1]


def _box(circle: Circle, radii: float) -> tuple[slice, slice]:
    reach = radii * circle.r
    rows, columns = (
        slice(max(round(at - reach), 0), max(round(at + reach) + 1, 0)) for at in circle[1::-1]
    )
    return rows, columns
