"""A sheet that shows what changed in some masks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eyeset.datasets.contact_sheet import captioned, grid, overlay, thumbnail_of
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture, resize
from eyeset.eye.sample import Sample

_WIDTH, _HEIGHT, _CAPTION, _ACROSS = 280, 210, 22, 2
_CHANGED = (255, 235, 0)


def before_and_after(pairs: Sequence[tuple[Sample, np.ndarray]]) -> bytes:
    """A PNG of each sample under its own mask, under the new one, and with the changes lit."""
    return grid([_cell(*pair) for pair in pairs], _ACROSS)


def _cell(sample: Sample, mask: np.ndarray) -> np.ndarray:
    small = thumbnail_of(sample, (_WIDTH, _HEIGHT))
    height, width = small.shape[:2]
    before = replace(sample, geometry=Geometry())
    lit = small // 2
    # Averaged, not sampled, so that a speck of one pixel still shows.
    lit[resize((mask != sample.mask).astype(np.float32), (width, height)) > 1e-4] = _CHANGED
    panels = overlay(before, small), overlay(replace(before, labels=Picture(mask)), small), lit
    caption = f"{sample.id[-60:]}: before, after, changed"
    return captioned(panels, (3 * _WIDTH + 8, _HEIGHT + _CAPTION), caption, _HEIGHT + 15)
