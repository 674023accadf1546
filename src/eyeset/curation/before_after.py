"""A sheet that shows what changed in some masks."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from eyeset.datasets.contact_sheet import overlay
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture, encode, resize, rgb
from eyeset.eye.sample import Sample

_WIDTH, _HEIGHT, _CAPTION, _ACROSS = 280, 210, 22, 2
_PAPER, _INK, _CHANGED = 24, (215, 215, 215), (255, 235, 0)


def before_and_after(pairs: Sequence[tuple[Sample, np.ndarray]]) -> bytes:
    """A PNG of each sample under its own mask, under the new one, and with the changes lit."""
    cells = [_cell(*pair) for pair in pairs]
    cells += [np.full_like(cells[0], _PAPER)] * (-len(cells) % _ACROSS)
    rows = [np.hstack(cells[at : at + _ACROSS]) for at in range(0, len(cells), _ACROSS)]
    return encode(np.vstack(rows))


def _cell(sample: Sample, mask: np.ndarray) -> np.ndarray:
    scale = min(_WIDTH / sample.size[0], _HEIGHT / sample.size[1])
    width, height = (max(round(side * scale), 1) for side in sample.size)
    small = rgb(resize(sample.image, (width, height)))
    before = replace(sample, geometry=Geometry())
    lit = small // 2
    # Averaged, not sampled, so that a speck of one pixel still shows.
    lit[resize((mask != sample.mask).astype(np.float32), (width, height)) > 1e-4] = _CHANGED
    panels = overlay(before, small), overlay(replace(before, labels=Picture(mask)), small), lit

    cell = np.full((_HEIGHT + _CAPTION, 3 * _WIDTH + 8, 3), _PAPER, np.uint8)
    cell[:height, : 3 * width] = np.hstack(panels)
    caption = f"{sample.id[-60:]}: before, after, changed"
    cv2.putText(
        cell, caption, (3, _HEIGHT + 15), cv2.FONT_HERSHEY_SIMPLEX, 0.42, _INK, 1, cv2.LINE_AA
    )
    return cell
