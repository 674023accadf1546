"""Regions kept as runs agree with OpenCV on their pixels."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eyeset.curation.anatomy.drawing import Drawing, frame_of
from eyeset.curation.anatomy.region import Window, regions_of
from eyeset.eye.regions import filled, grown, outlines, shrunk

MARGIN = 6


@st.composite
def masks(draw):
    """Blocks of labels that reach every edge of a frame of any shape."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    blocks = rng.choice(4, rng.integers(1, 14, 2), p=rng.dirichlet([1, 2, 1, 1])).astype(np.uint8)
    return cv2.resize(blocks, rng.integers(1, 40, 2).tolist(), interpolation=cv2.INTER_NEAREST)


def both_ways(mask):
    """Its first label as a region and as a padded map, and the window that the map shows."""
    pixels = np.pad(mask == 1, MARGIN)
    return regions_of(mask)[0], pixels, Window(-MARGIN, -MARGIN, *pixels.shape[::-1])


@given(masks())
def test_a_mask_comes_back_as_it_was_whole_or_in_part(mask):
    drawing, (height, width) = Drawing.of(mask), mask.shape
    assert np.array_equal(drawing.mask(frame_of(mask)), mask)
    part = Window(width // 3, height // 3, width // 2, height // 2)
    expected = mask[part.top :, part.left :][: part.height, : part.width]
    assert np.array_equal(drawing.mask(part), expected)


@given(masks(), st.integers(0, MARGIN - 1))
def test_growing_shrinking_and_filling(mask, reach):
    region, pixels, window = both_ways(mask)
    assert np.array_equal(region.grown(reach).pixels(window), grown(pixels, reach))
    assert np.array_equal(region.shrunk(reach).pixels(window), shrunk(pixels, reach))
    assert np.array_equal(region.filled().pixels(window), filled(pixels.shape, outlines(pixels)))


@given(masks())
def test_set_operators(mask):
    region, pixels, window = both_ways(mask)
    other, its_pixels = regions_of(mask)[1].grown(1), grown(np.pad(mask == 2, MARGIN), 1)
    assert np.array_equal((region & other).pixels(window), pixels & its_pixels)
    assert np.array_equal((region | other).pixels(window), pixels | its_pixels)
    assert np.array_equal((region - other).pixels(window), pixels & ~its_pixels)


@given(masks())
def test_pieces_have_their_areas_and_centres(mask):
    *_, stats, centres = cv2.connectedComponentsWithStats((mask == 1).view(np.uint8))
    expected = np.column_stack([stats[:, cv2.CC_STAT_AREA], centres])[1:]
    found = [(p.area, p.centre.real, p.centre.imag) for p in regions_of(mask)[0].pieces()]
    assert sorted(np.round(found, 6).tolist()) == sorted(expected.round(6).tolist())
