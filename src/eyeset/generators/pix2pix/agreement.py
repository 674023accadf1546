"""Whether a generated image shows what its mask says."""

import numpy as np

from eyeset.eye.regions import IRIS, LABELS, possible_labels
from eyeset.eye.sample import Sample


def agreement(
    sample: Sample, found: np.ndarray, known: tuple[str, ...], pupils_show: bool = True
) -> float | None:
    """The IoU of the mask and a segmenter's, leaving out what either of them leaves open.

    It is the iris's, whose two edges test the most; or else that of a region which both know.
    Where dark irises hide their pupils, the two count as one: or dark eyes would be rejected.
    """
    assert sample.mask is not None
    shared = [r for r in ("iris", "pupil", "sclera") if r in sample.regions and r in known]
    if not shared:
        return None
    label, mask = LABELS[shared[0]], sample.mask
    possible = possible_labels(mask, sample.regions) & possible_labels(found, known)
    if label == IRIS and not pupils_show:
        mask, found = np.minimum(mask, IRIS), np.minimum(found, IRIS)
    ours, theirs = mask == label, found == label
    both, wrong = (ours & theirs).sum(), ((ours ^ theirs) & (possible == 0)).sum()
    return round(float(both / (both + wrong)), 4) if both + wrong else 1.0
