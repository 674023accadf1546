"""Fisherfaces on the strip (PCA, then regularised LDA), and its fusion with the iris code."""

import numpy as np

from eyeset.errors import EyesetError
from eyeset.evaluation.recognition.pairing import comparable
from eyeset.evaluation.recognition.rows import Rows
from eyeset.evaluation.recognition.templates import SKETCH, Templates
from eyeset.eye.alignment import rolled, turns_to
from eyeset.steps.seeding import stable_hash

_MOST_ROWS, _MOST_TO_WEIGH, _MOST_COMPONENTS = 3000, 600, 400
_SHRINKAGE = 0.5
_FEWEST_PEOPLE = 4


def held_for_fitting(rows: Rows, scored: np.ndarray) -> np.ndarray:
    """Marks the rows of the people to fit on, who are then not scored.

    They are those that the run leaves out anyway, or else the `train` split, or else half.
    """
    people = np.unique(rows.person[rows.named])
    in_train = rows.person[[split == "train" for split in rows.column("split")]]
    for chosen in (np.setdiff1d(people, rows.person[scored]), np.intersect1d(people, in_train)):
        if len(chosen) >= _FEWEST_PEOPLE and len(np.setdiff1d(rows.person[scored], chosen)) > 1:
            return np.isin(rows.person, chosen)
    return np.isin(rows.person, _shuffled(people)[: len(people) // 2])


class Fisher:
    """Three in four of the `fitting` people give the projection. The rest weigh the fusion."""

    def __init__(self, rows: Rows, templates: Templates, fitting: np.ndarray) -> None:
        self._templates = templates
        usable = np.flatnonzero(fitting & templates.encoded)
        usable = usable[np.bincount(rows.iris[usable])[rows.iris[usable]] > 1]
        people = _shuffled(np.unique(rows.person[usable]))
        if len(people) < _FEWEST_PEOPLE:
            raise EyesetError(
                f"Fisherfaces is fitted on other people than it scores. It needs {_FEWEST_PEOPLE} "
                f"with two captures of an eye, and only {len(people)} can be spared."
            )
        self.people = len(people)
        weighing = np.isin(rows.person[usable], people[: max(len(people) // 4, 2)])
        taught = usable[~weighing][:_MOST_ROWS]
        self._axes = _fisherfaces(templates.sketches[taught].astype(np.float32), rows.iris[taught])
        self.weight = self._weighed(rows, usable[weighing][:_MOST_TO_WEIGH])

    def distances(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """Half of one less the cosine, least over turns of the probe."""
        sketches, reach = self._templates.sketches, self._templates.matcher.max_shift // 2
        enrolled = self._projected(sketches[gallery]).T
        best = np.full((len(probes), len(gallery)), -1, np.float32)
        for turn in range(-reach, reach + 1):
            best = np.maximum(best, self._projected(np.roll(sketches[probes], turn, -1)) @ enrolled)
        return (1 - best) / 2

    def fused(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        own, coded = self.distances(probes, gallery), self._templates.distances(probes, gallery)
        return self.weight * own + (1 - self.weight) * coded

    def _projected(self, sketches: np.ndarray) -> np.ndarray:
        features = sketches.reshape(len(sketches), -1).astype(np.float32) @ self._axes
        return features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-9)

    def _weighed(self, rows: Rows, held: np.ndarray) -> float:
        """The share of the fused distance that parts these people's pairs best."""
        own, coded = self.distances(held, held), self._templates.distances(held, held)
        counts = comparable(rows, held[:, None], held) & ~np.isnan(coded)
        genuine = (rows.iris[held, None] == rows.iris[held])[counts]
        if genuine.all() or not genuine.any():
            return 0.0

        def d_prime(weight: float) -> float:
            fused = weight * own[counts] + (1 - weight) * coded[counts]
            near, far = fused[genuine], fused[~genuine]
            return (far.mean() - near.mean()) / np.sqrt(near.var() + far.var() + 1e-12)

        return max((step / 50 for step in range(51)), key=d_prime)


def _fisherfaces(sketches: np.ndarray, irises: np.ndarray) -> np.ndarray:
    """Samples of a sketch x features."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    _, first, classes, sizes = np.unique(irises, True, True, True)
    turned = rolled(sketches, turns_to(sketches, sketches[first[classes]]))
    flat = turned.reshape(-1, np.prod(SKETCH)).astype(float)[sizes[classes] > 1]
    classes, count = classes[sizes[classes] > 1], int((sizes > 1).sum())
    # Any more than N - C components, and the scatter within classes would be singular.
    pca = PCA(min(len(flat) - count, _MOST_COMPONENTS), svd_solver="full").fit(flat)
    lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage=_SHRINKAGE)
    scalings = lda.fit(pca.transform(flat), classes).scalings_[:, : count - 1]
    return (pca.components_.T @ scalings).astype(np.float32)


def _shuffled(people: np.ndarray) -> list[int]:
    return sorted(people.tolist(), key=lambda person: stable_hash("fisher", person))
