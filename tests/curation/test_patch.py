from dataclasses import replace

import numpy as np
import pytest

import eyeset
from eyeset import EyesetError
from eyeset.curation.patch import Patch
from eyeset.errors import GateError
from eyeset.eye.picture import encode
from eyeset.eye.regions import COLOURS, IRIS
from tests.building import contents


@pytest.fixture
def rows(eyes):
    sides = ("train", "train", "test", "test")
    chosen = zip("abcd", (eyes[0], eyes[1], eyes[8], eyes[9]), sides, strict=True)
    return [replace(eye, id=name, split=side).noting(age=30) for name, eye, side in chosen]


@pytest.fixture
def patch(rows, stored, fresh):
    def run(**options):
        Patch(dataset=stored(rows).path, **options).run(out := fresh())
        return eyeset.open(out)

    return run


@pytest.fixture
def folder(fresh):
    def write(**masks):
        (path := fresh()).mkdir()
        for name, pixels in masks.items():
            (path / f"{name}.png").write_bytes(encode(pixels))
        return path

    return write


def test_masks_come_in_as_labels_or_colours_and_only_changes_count(patch, rows, folder, stored):
    new = np.minimum(rows[0].mask, IRIS)
    patched = patch(masks=folder(a=new, b=COLOURS[new], c=rows[2].mask))
    assert patched.column("patched") == ["mask", "mask", None, None]
    assert np.array_equal(patched[0].mask, new) and np.array_equal(patched[1].mask, new)
    assert (patched[0].regions, patched[0].label_source) == (("sclera", "iris"), "provided")
    assert contents(patched.path / "images") == contents(stored(rows).path / "images")


def test_a_reading_is_decided_for_the_whole_folder(patch, rows, folder):
    swapped = np.array([0, 3, 2, 1], np.uint8)
    masks = folder(a=swapped[rows[1].mask], b=swapped[rows[0].mask])
    with pytest.raises(EyesetError, match="do not nest"):
        patch(masks=masks)
    patched = patch(masks=masks, palette="1=pupil,2=iris,3=sclera")
    assert np.array_equal(patched[0].mask, rows[1].mask)


def test_a_set_of_one_region_takes_masks_of_two_values(patch, rows, folder):
    irises = [row.mask == IRIS for row in rows]
    white = folder(a=irises[1] * np.uint8(255))
    with pytest.raises(
        EyesetError, match=r"nothing says which region that is\. Name it with --pal"
    ):
        patch(masks=white)
    rows[:] = [
        replace(row, regions=("iris",)).with_mask(iris * np.uint8(IRIS))
        for row, iris in zip(rows, irises, strict=True)
    ]
    assert np.array_equal(patch(masks=white)[0].mask, rows[1].mask)


def test_a_refiled_row_and_its_children_join_their_subjects_split(patch, rows, written):
    rows.append(rows[0].child("x", "augmented"))
    patched = patch(metadata=written("id,subject,eye,age\na,002,r,\nb,,,31\n")).index.set_index(
        "id"
    )
    assert list(patched.index) == ["a", "c", "d", "a~x", "b"]
    assert list(patched.split) == ["test"] * 4 + ["train"]
    assert list(patched.patched[["a", "a~x", "b"]]) == ["eye, split, subject"] * 2 + ["age"]
    assert list(patched.age) == [30, 30, 30, 30, 31]


def test_a_dataset_of_corrections_is_matched_by_id_or_image(patch, rows, stored):
    redrawn = replace(rows[1], id="renamed", split="val").with_mask(rows[0].mask)
    patched = patch(corrections=stored([replace(rows[0], sensor="other"), redrawn]).path)
    assert patched.column("patched") == ["sensor", "mask", None, None]


def test_a_correction_may_not_make_a_leak(patch, written):
    with pytest.raises(GateError, match="test and train"):
        patch(metadata=written("id,split\na,test\n"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,eye\nz,L", "line 2: .* no row `z`"),
        ("id,eye\na,both", "not one of L, R"),
        ("id,age\na,old", "`old` is not one"),
        ("id,width\na,3", "cannot be corrected"),
        ("id,eye\na,L\na,R", "line 3: an earlier line"),
    ],
)
def test_a_bad_table_names_its_line(patch, written, text, words):
    with pytest.raises(EyesetError, match=words):
        patch(metadata=written(text))


def test_a_bad_mask_names_its_fault(patch, rows, folder):
    mask = rows[0].mask
    for masks, words in [
        ({"z": mask}, r"unlike .*z\.png"),
        ({"a": mask[:10]}, "is 256x10, but its image is 256x192"),
        ({"a": mask * 80}, "Say what each is with --palette"),
    ]:
        with pytest.raises(EyesetError, match=words):
            patch(masks=folder(**masks))
