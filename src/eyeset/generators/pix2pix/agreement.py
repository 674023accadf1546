"""Whether a generated image shows what its mask says."""

import numpy as np

from eyeset.eye.regions import LABELS, possible_labels
from eyeset.eye.sample import Sample


def judged_region(regions: tuple[str, ...], known: tuple[str, ...]) -> str | None:
    """The iris, whose two edges test the most; or else another region that a segmenter knows."""
    return next((r for r in ("iris", "pupil", "sclera") if r in regions and r in known), None)


def agreement(sample: Sample, found: np.ndarray, known: tuple[str, ...]) -> float | None:
    """The IoU of the mask and a segmenter's, leaving out what either of them leaves open."""
    assert sample.mask is not None
    region = judged_region(sample.regions, known)
    if region is None:
        return None
    ours, theirs = sample.mask == LABELS[region], found == LABELS[region]
    clashing = possible_labels(sample.mask, sample.regions) & possible_labels(found, known) == 0
    both, wrong = (ours & theirs).sum(), ((ours ^ theirs) & clashing).sum()
    return round(float(both / (both + wrong)), 4) if both + wrong else 1.0
