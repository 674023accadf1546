"""What keeps an audit of many rows small and quick must not change what it finds."""

import numpy as np
import pytest

from eyeset.curation import irises
from eyeset.curation.copies import forest
from eyeset.curation.sketches import sketches
from eyeset.errors import EyesetError
from eyeset.eye.code import COLUMNS, ROWS, encode
from eyeset.eye.hamming import pack
from eyeset.eye.strip import strip_of
from eyeset.steps import spill
from eyeset.steps.spill import Spill, SpilledArray


def test_spilled_arrays_come_back_as_they_were():
    kept, arrays = Spill(3), [np.arange(6, dtype=np.int16).reshape(2, 3).T, np.empty((0, 4))]
    kept[2], kept[0] = arrays, arrays[:1]
    assert [row in kept for row in range(3)] == [True, False, True]
    for back, original in zip(kept[2], arrays, strict=True):
        np.testing.assert_array_equal(back, original, strict=True)


def test_a_long_array_is_read_in_any_order(monkeypatch):
    monkeypatch.setattr(spill, "_WINDOW", 100)
    whole, rows = np.arange(600.0).reshape(100, 2, 3), np.array([99, 0, 50, 1, 50])
    spilled = SpilledArray(np.array_split(whole, 7))
    assert len(spilled) == 100
    np.testing.assert_array_equal(spilled[rows], whole[rows], strict=True)
    assert spilled[rows[:0]].shape == (0, 2, 3)


def test_a_full_temporary_folder_is_named(monkeypatch):
    with open("/dev/full", "r+b", buffering=0) as full:  # noqa: PTH123
        monkeypatch.setattr(spill.tempfile, "TemporaryFile", lambda **_: full)
        with pytest.raises(EyesetError, match=r"No space left.*TMPDIR"):
            Spill(1)[0] = [np.ones(9)]


def test_the_forest_finds_the_same_however_little_it_holds(monkeypatch):
    terms = np.random.default_rng(0).normal(size=(1500, 64)).astype(np.float32)
    terms[750:] = terms[:750] + 0.02
    terms /= np.linalg.norm(terms, axis=1, keepdims=True)
    given = SpilledArray([terms]), np.arange(1500, dtype=np.int32), np.ones(1500, bool)
    whole = forest.neighbours(*given)
    assert np.array_equal(whole[0], (np.arange(1500) + 750) % 1500)
    monkeypatch.setattr(forest, "_HELD", 2)
    np.testing.assert_array_equal(forest.neighbours(*given), whole)


def test_sketches_lose_no_match_that_whole_codes_find(infrared, monkeypatch):
    monkeypatch.setattr(irises, "_BLOCK", 16)
    strips = [strip_of(sample, ROWS, COLUMNS) for sample in infrared]
    codes, rows = [encode(strip) for strip in strips], np.arange(len(strips))
    gallery = irises.Gallery(
        *(SpilledArray(made(code)[None] for code in codes) for made in (pack, sketches)),
        np.array([strip.valid.mean() for strip in strips], np.float32),
        np.unique(infrared.column("subject"), return_inverse=True)[1],
    )
    scale, least = irises.Scale.of(gallery), irises.sure_score(0)
    sure = (scale.scores(gallery, rows[:50], rows) >= least) & (rows[:50, None] != rows)
    found = [[one, other] for one, other, _ in irises.matches(gallery, scale, 50, rows, least)]
    assert len(found) > 50
    assert sorted(found) == np.argwhere(sure).tolist()
