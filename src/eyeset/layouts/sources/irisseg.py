"""IRISSEG-CC's circles for CASIA: MATLAB files of the pupil, the iris and the two lids."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np

from eyeset.datasets.schema import CIRCLE_COLUMNS, geometry_of
from eyeset.eye.geometry import Circle
from eyeset.eye.regions import IRIS, PUPIL
from eyeset.files.file import File
from eyeset.files.limits import MEGABYTE, UnusableError
from eyeset.layouts.annotations import well_formed
from eyeset.layouts.finder import Finder
from eyeset.layouts.layout import Layout
from eyeset.layouts.plan import Drawing, Entry, Plan


class IrisSeg(Layout):
    name = "irisseg-cc"
    companion = True

    def annotate(self, plan: Plan) -> None:
        for folder, ending, add in (
            ("_manual_segmentation", "", _add_circles),
            ("_manual_occlusion_eyelids", "_eyelids_circles", _add_lids),
        ):
            for file, entries in _files(plan, folder, ending):
                try:
                    if len(entries) != 1:
                        raise UnusableError("holds circles for no one image")
                    with well_formed("does not hold IRISSEG-CC's circles"):
                        add(entries[0], plan.claim(file))
                except UnusableError as error:
                    plan.reject(file, str(error))


def _files(plan: Plan, folder: str, ending: str) -> Iterator[tuple[File, list[Entry]]]:
    files = [file for file in plan.having(".mat") if f"{folder}/" in file.name.lower()]
    finder = Finder(plan.entries if files else ())
    return ((file, finder.find(file.stem.removesuffix(ending))) for file in files)


def _add_circles(entry: Entry, file: File) -> None:
    """Centres are 1-based (row, column), and `SCLERA` is the iris's outer edge."""
    values = _variables(file, "CC_PUPIL", "RADIO_PUPIL", "CC_SCLERA", "RADIO_SCLERA")
    (py, px), (pr,), (iy, ix), (ir,) = values
    entry.facts |= zip(CIRCLE_COLUMNS, (px - 1, py - 1, pr, ix - 1, iy - 1, ir), strict=True)


def _add_lids(entry: Entry, file: File) -> None:
    lids = [Circle(x - 1, y - 1, r) for x, y, r in _variables(file, "upper_eyelid", "lower_eyelid")]
    geometry = geometry_of(entry.facts)
    if not geometry.pupil or not geometry.iris:
        raise UnusableError("holds the lids of an image that has no circles")
    entry.drawing = Drawing(file.name, partial(_draw, geometry.pupil, geometry.iris, lids))


def _draw(pupil: Circle, iris: Circle, lids: list[Circle], size: tuple[int, int]) -> np.ndarray:
    y, x = np.ogrid[: size[1], : size[0]]
    in_pupil, in_iris, *in_lids = (
        (x - circle.x) ** 2 + (y - circle.y) ** 2 <= circle.r**2 for circle in (pupil, iris, *lids)
    )
    return (np.where(in_pupil, PUPIL, in_iris * IRIS) * np.all(in_lids, axis=0)).astype(np.uint8)


def _variables(file: File, *names: str) -> list[list[float]]:
    import h5py
    from scipy.io.matlab import MatReadError, loadmat

    data = file.read(10 * MEGABYTE)
    try:
        if b"\x89HDF" in (data[:4], data[512:516]):  # version 7.3
            with h5py.File(io.BytesIO(data)) as store:
                arrays = [store[name][()] for name in names]
        else:
            variables = loadmat(io.BytesIO(data), variable_names=names)
            arrays = [variables[name] for name in names]
    except (OSError, MatReadError):
        raise UnusableError("is a damaged MATLAB file") from None
    values = [np.asarray(array, np.float64).ravel() for array in arrays]
    if not np.isfinite(np.concatenate(values)).all():
        raise ValueError("a value is not a number")
    return [array.tolist() for array in values]
