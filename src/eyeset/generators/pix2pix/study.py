"""One pass over a source, which takes all that a fit needs of it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.eye.picture import grey, rgb
from eyeset.eye.regions import IRIS, NONE, PUPIL, hull, in_order
from eyeset.eye.sample import Sample
from eyeset.generators.pix2pix.glasses import group_of
from eyeset.generators.pix2pix.lessons import Detail, Whole, canvas_for
from eyeset.generators.pix2pix.likeness import Gallery, Likeness
from eyeset.generators.pix2pix.recipe import Recipe
from eyeset.generators.pix2pix.texture import Tally, pattern_of, patterned
from eyeset.networks.labeller import labelled
from eyeset.steps.frames import usual
from eyeset.steps.parallel import parallel_map
from eyeset.steps.seeding import rng_for
from eyeset.steps.spill import Spill

_MOST_DETAILS, _MOST_STRANGERS = 400, 500
_MOSTLY = 0.8


class _Row(NamedTuple):
    sample: Sample
    whole: Whole
    detail: Detail | None
    pattern: np.ma.MaskedArray | None
    likeness: Likeness


@dataclass
class Study:
    """Rows with no mask get the shipped model's. Those in which it finds no eye are left out."""

    rows: Dataset
    recipe: Recipe
    wholes: dict[str, list[Whole]] = field(default_factory=lambda: defaultdict(list))  # by glasses
    details: list[Detail] = field(default_factory=list)
    patterns: Tally = field(default_factory=Tally)
    used: list[int] = field(default_factory=list)  # positions in `rows`

    def __post_init__(self) -> None:
        width, height, self.channels = usual(self.rows, "width", "height", "channels")
        self.frame = (width, height)
        # Rows that have a mask come first: the model may find no eye in the others.
        unmasked = np.asarray(self.rows.table["mask_sha256"].is_null())
        order = np.lexsort([rng_for("details").random(len(unmasked)), unmasked])
        self._detailed = set(order[:_MOST_DETAILS].tolist())
        self._pictures = Spill(len(self.rows))
        self._likenesses: list[Likeness] = []
        self._eyes: list[str | None] = []
        self._regions: set[str] = set()
        self._shares: list[float] = []
        self._solidities: list[float] = []
        for position, row in enumerate(parallel_map(self._read, range(len(self.rows)), "reading")):
            if row:
                self.used.append(position)
                self._keep(row)
        if self.recipe.guided and not self.details:  # it found none in any that were chosen
            self._detailed = set(self.used[:_MOST_DETAILS])
            again = parallel_map(self._read, sorted(self._detailed), "reading")
            self.details = [row.detail for row in again if row and row.detail]

    def facts(self) -> dict[str, Any]:
        """What it takes to put another set's masks in this one's terms."""
        pupil_label = PUPIL if "pupil" in self._regions else NONE  # a label of its own, or a hole
        if pupil_label == NONE and self._solidities and np.median(self._solidities) > 0.95:
            pupil_label = IRIS
        shown = [whole.look.shows_pupil() for group in self.wholes.values() for whole in group]
        return {
            "frame": list(self.frame),
            "channels": self.channels,
            "regions": in_order(self._regions),
            "pupil_label": pupil_label,
            "pupils_show": bool(np.mean(shown) >= _MOSTLY),
            "iris_share": float(np.median(self._shares)) if self._shares else None,
            "glasses": {group: len(rows) for group, rows in sorted(self.wholes.items())},
        }

    def gallery(self, unseen: Dataset) -> Gallery:
        def likeness(position: int) -> Likeness | None:
            sample = labelled(unseen[position])
            return Likeness.of(sample) if sample.labels else None

        some = range(0, len(unseen), len(unseen) // _MOST_STRANGERS + 1)
        strangers = list(filter(None, parallel_map(likeness, some, "reading")))
        return Gallery.of(self._likenesses, self._eyes, strangers)

    def _read(self, position: int) -> _Row | None:
        sample, size = labelled(self.rows[position]), self.recipe.size
        if sample.labels is None:
            return None
        image, detail = (rgb if self.channels == 3 else grey)(sample.image), None
        pattern = pattern_of(sample) if self.recipe.guided else None
        if pattern is not None:
            image = patterned(image, sample, -pattern.data)
        whole = Whole.of(image, sample, size, self._pictures, position)
        if self.recipe.guided and position in self._detailed:
            detail = Detail.of(image, sample, whole.spots, size, canvas_for(self.frame))
        return _Row(sample, whole, detail, pattern, Likeness.of(sample))

    def _keep(self, row: _Row) -> None:
        sample = row.sample
        self.wholes[group_of(sample)].append(row.whole)
        self.details += [row.detail] if row.detail else []
        if row.pattern is not None:
            self.patterns.add(row.pattern)
        self._likenesses.append(row.likeness)
        known = sample.subject and sample.eye and sample.origin != "augmented"
        self._eyes.append(f"{sample.population}/{sample.subject}/{sample.eye}" if known else None)
        self._regions.update(sample.regions)
        if sample.geometry.iris:
            self._shares.append(sample.geometry.iris.r / sample.size[0])
        if "iris" in sample.regions and "pupil" not in self._regions:
            iris = np.asarray(sample.mask) == IRIS
            self._solidities.append(iris.sum() / max(hull(iris).sum(), 1))
