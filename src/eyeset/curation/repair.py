"""Mending the outliers, inliers and missing edges of masks (after Golob et al.)."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from eyeset.curation.anatomy.habit import Habits, habits_of, side_of
from eyeset.curation.anatomy.seams import Seam
from eyeset.curation.anatomy.terms import CLOSED, WIDEST_GAP, Side
from eyeset.curation.before_after import before_and_after
from eyeset.curation.golob import golob
from eyeset.datasets.census import tallied
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.index import FILE_NAME, Index
from eyeset.eye.regions import known_regions
from eyeset.eye.sample import Sample
from eyeset.files.masks.encoding import evenly
from eyeset.steps.kinds import Transform
from eyeset.steps.parallel import elsewhere, parallel_map
from eyeset.steps.step import Outcome

_COUNTS = ("repair_outliers", "repair_inliers", "repair_gaps")
_SURVEYED = 300  # masks from which a set's habit is learnt
_SHOWN = 12  # masks in before-after.png


class Mended(NamedTuple):
    mask: np.ndarray
    doubts: tuple[str, ...] = ()  # what is still wrong, for a person to look at


def repair(
    mask: np.ndarray,
    regions: Collection[str],
    widest_gap: float = WIDEST_GAP,
    side: Side = "halfway",
) -> Mended:
    """`mask` without its specks, holes and gaps. Repairing the result changes nothing."""
    from eyeset.curation.anatomy.mending import Mending

    mending = Mending(mask, regions, widest_gap, side)
    return Mended(mending.mask(), mending.doubts)


def repair_by_image(
    mask: np.ndarray,
    regions: Collection[str],
    image: Callable[[], np.ndarray],
    habits: Habits,
    widest_gap: float = WIDEST_GAP,
) -> Mended:
    """As `repair`, with the image choosing the side. It is decoded only if there is a gap."""
    from eyeset.curation.anatomy.mending import Mending

    halfway = Mending(mask, regions, widest_gap)
    side = side_of(halfway.seams(image()), habits) if halfway.closes_gaps else "halfway"
    if side == "halfway":
        return Mended(halfway.mask(), halfway.doubts)
    return repair(mask, regions, widest_gap, side)


def survey_habits(samples: Dataset | Sequence[Sample], widest_gap: float = WIDEST_GAP) -> Habits:
    """How a set draws its seams, from some of its masks. Without gaps, no image is decoded."""
    from eyeset.curation.anatomy.mending import Mending

    def has_gaps(position: int) -> bool:
        mask, regions = (sample := samples[position]).mask, sample.regions
        return mask is not None and Mending(mask, regions, widest_gap).closes_gaps

    def measure(position: int) -> list[Seam]:
        mask, regions = (sample := samples[position]).mask, sample.regions
        return [] if mask is None else Mending(mask, regions, widest_gap).seams(sample.image)

    positions = evenly(range(len(samples)), _SURVEYED)
    if not any(map(has_gaps, positions)):
        return {}
    measured = parallel_map(measure, positions, "survey", portable=True)
    return habits_of(list(chain.from_iterable(measured)))


def changes(before: np.ndarray, after: np.ndarray) -> dict[str, int]:
    """The pixels cleared (outliers), relabelled (inliers) and filled (holes, missing edges)."""
    from eyeset.curation.anatomy.drawing import Drawing

    counts = (0, 0, 0) if after is before else Drawing.of(after).changes_from(Drawing.of(before))
    return dict(zip(_COUNTS, counts, strict=True))


class Repair(Transform):
    """Mend specks, holes and gaps in masks, and flag what needs a person."""

    use = "repair"

    method: Literal["anatomy", "golob"] = Field(
        "anatomy", description="`golob` is the rule as published: its hulls alter sound masks too."
    )
    widest_gap: float = Field(
        WIDEST_GAP,
        gt=0,
        le=0.3,
        description="Widest missing edge to close, as a share of the root of the eye's area.",
    )
    gaps: Literal["image", "halfway", "outer", "inner"] = Field(
        "image",
        description="Which region gets a missing edge; `image` learns it from the set's images.",
    )

    def check(self, dataset: Dataset) -> None:
        dataset.holding(self.use, "eyes", "masks").labelled(self.use)
        if (self.method, self.gaps) == ("anatomy", "image"):
            self._habits  # noqa: B018 (learnt once, before the workers start)

    def apply(self, sample: Sample, rng: np.random.Generator) -> Iterator[Sample]:
        if sample.mask is None:
            yield sample.noting(repair_status="no mask", repair_note=None)
            return
        mask, doubts = self._mend(sample)
        changed = changes(sample.mask, mask)
        status = "sound"
        if any(changed.values()):
            status = "repaired"
            sample = replace(sample.with_mask(mask), regions=known_regions(mask, sample.regions))
        note = "; ".join(doubts) or None
        yield sample.noting(
            **changed, repair_status="flagged" if note else status, repair_note=note
        )

    def build(self, folder: Path) -> Outcome:
        outcome = super().build(folder)
        counts = Index(folder / FILE_NAME).select(_COUNTS)
        changed = np.sum([column.fill_null(0).to_numpy() for column in counts.columns], axis=0)
        if most := [row for row in np.argsort(-changed, kind="stable")[:_SHOWN] if changed[row]]:
            elsewhere(lambda: self._show(most, folder / "before-after.png"), "before and after")
        return outcome

    def _show(self, rows: list[int], path: Path) -> None:
        samples = map(Dataset(self.dataset, streamed=True).__getitem__, rows)
        path.write_bytes(before_and_after([(s, self._mend(s).mask) for s in samples]))

    @cached_property
    def _habits(self) -> Habits:
        masked, widest = Dataset(self.dataset, streamed=True).labelled(self.use), self.widest_gap
        return elsewhere(lambda: survey_habits(masked, widest), "survey")

    def _mend(self, sample: Sample) -> Mended:
        mask, regions = np.asarray(sample.mask), sample.regions
        if self.method == "golob":
            mended = golob(mask)
            return Mended(mask, (CLOSED,)) if mended is None else Mended(mended)
        if self.gaps == "image":
            return repair_by_image(
                mask, regions, lambda: sample.image, self._habits, self.widest_gap
            )
        return repair(mask, regions, self.widest_gap, self.gaps)

    def remark(self, index: Index) -> str:
        tally = Counter(tallied(index["repair_status"]))
        text = f"Masks: {tally['repaired']:,} repaired, {tally['sound']:,} sound"
        flagged = f", {tally['flagged']:,} flagged (see `repair_note`)" if tally["flagged"] else ""
        shown = " before-after.png shows the largest changes." if tally["repaired"] else ""
        return f"{text}{flagged}.{shown}"
