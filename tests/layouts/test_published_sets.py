"""Each published layout is recognised with no options. The eyes in them are rendered."""

import json

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from eyeset import EyesetError
from eyeset.layouts.ingest import Ingest
from tests.layouts.sources import (
    HEIGHT,
    WIDTH,
    assert_exact,
    coloured,
    eye,
    ingested,
    photos,
    reasons,
    write,
)

COLUMNS = ("population", "subject", "eye", "session", "sensor")
NAMES = {
    "Images/12/12_3p_Ru_bad.jpg": ("mobius", "12", "R", None, "3"),
    "7/7L_s_2.jpg": ("sbvpi", "7", "L", None, None),
    "008/008_2_4.bmp": ("casia-v1", "008", None, "2", None),
    "008/1/008_1_3.jpg": ("casia-v1", "008", None, "1", None),
    "001/L/S1001L01.jpg": ("casia-interval", "001", "L", None, "interval"),
    "411/R/S2411R20.jpg": ("casia-lamp", "411", "R", None, "lamp"),
    "000/R/S5000R00.JPG": ("casia-thousand", "000", "R", None, "thousand"),
    "4/right/janer5.bmp": ("mmu1", "4", "R", None, None),
    "070105.bmp": ("mmu2", "07", None, None, None),
    "1000201.bmp": ("mmu2", "100", None, None, None),
    "224/10_R.bmp": ("iitd", "224", "R", None, None),
    "C101_S2_I15.tiff": ("ubiris-v2", "101", None, "2", None),
    "209/L/NIR/209_L_NIR_15.tiff": ("polyu", "209", "L", None, "NIR"),
}


@pytest.mark.parametrize("name", NAMES)
def test_a_name_gives_its_facts(root, name):
    sample = ingested(photos(root, name))[0]
    assert tuple(getattr(sample, column) for column in COLUMNS) == NAMES[name]
    assert sample.source == name


def test_mobius_pairs_some_masks_and_takes_personal_attributes_only_when_asked(root):
    photos(root, "Images/1/1_1i_Ll_1.png", "Images/1/1_2n_Rs_bad.png", "Images/2/2_1p_Lu_2.png")
    write(root / "Masks/1/1_1i_Ll_1.png", coloured(eye(0).mask))
    table = write(root / "data.csv", "ID,Age,Smoker\n1,34,no\n2,61,yes\n")
    dataset = ingested(root)
    assert_exact(dataset.take([0]))
    assert dataset.column("label_source") == ["provided", None, None]
    assert dataset.column("light") == ["indoor", "natural", "poor"]
    assert dataset.column("gaze") == ["l", "s", "u"]
    assert dataset.column("unusable") == [False, True, False]
    assert "age" not in dataset.index
    assert "--metadata" in reasons(dataset)["data.csv"]
    asked = ingested(root, metadata=table)
    assert (asked.column("age"), reasons(asked)) == ([34, 34, 61], {})


def test_rendered_eyes_under_a_published_naming_are_not_that_sets_people(root):
    dataset = ingested(photos(root, "S5001L00.jpg"), origin="rendered")
    assert dataset[0].population.startswith("unnamed-")
    assert not dataset.manifest.real


def test_sbvpi_knows_only_the_regions_that_each_image_has(root):
    photos(root, "1/1L_l_1.png", "1/1R_s_1.png")
    for number, stem, parts in (
        (0, "1L_l_1", ("sclera", "iris", "pupil")),
        (1, "1R_s_1", ("sclera",)),
    ):
        mask = eye(number).mask
        drawn = {part: mask == label for label, part in enumerate(parts, 1)}
        for part, on in (drawn | {"periocular": mask == 0, "vessels": mask == 1}).items():
            rgba = np.dstack([on, on, on, np.ones_like(on)]) * np.uint8(255)
            write(root / f"1/{stem}_{part}.png", rgba)
    dataset = ingested(root)
    assert_exact(dataset.take([0]))
    np.testing.assert_array_equal(dataset[1].mask, eye(1).mask == 1)
    assert dataset[1].regions == ("sclera",)
    assert len(reasons(dataset)) == 4


def test_casia_subsets_number_their_people_afresh(root):
    dataset = ingested(photos(root, "a/001/L/S1001L01.jpg", "b/001/L/S5001L01.jpg"))
    assert dataset.manifest.counts["subjects"] == 2


@pytest.mark.parametrize("name", ["001/001_1_1.bmp", "C1_S1_I1.tiff"])
def test_a_set_whose_classes_are_eyes_is_not_called_subject_disjoint(root, name):
    assert not ingested(photos(root, name)).manifest.counts["subject_disjoint"]


def test_mmu_is_grey_and_keeps_names_out_of_its_ids(root):
    write(root / "1/left/janel1.bmp", np.dstack([eye().image] * 3))
    write(root / "1/left/Thumbs.db", b"\xd0\xcf")
    dataset = ingested(root)
    np.testing.assert_array_equal(dataset[0].image, eye().image)
    assert dataset[0].id == "1_L_1"


def test_iitd_leaves_out_the_strips(root):
    photos(root, "001/01_L.bmp", *(f"Normalized_Images/001_{n}.bmp" for n in range(1, 4)))
    dataset = ingested(root)
    assert (len(dataset), dataset[0].subject, len(reasons(dataset))) == (1, "001", 3)


def test_openeds_keeps_its_splits_and_users(root):
    for number, part in enumerate(("test", "train", "validation")):
        write(root / f"{part}/images/000001.png", eye(number).image)
        write(root / f"{part}/labels/000001.npy", eye(number).mask)
        users = [{"id": f"U11{number}", "semantic_segmenation_images": ["000001.png"]}]
        write(root / f"OpenEDS_{part}_userID_mapping_to_images.json", json.dumps(users))
    dataset = ingested(root)
    assert_exact(dataset)
    assert dataset.column("split") == ["test", "train", "val"]
    assert dataset.column("subject") == ["U110", "U111", "U112"]
    assert reasons(dataset) == {}


def test_irisseg_circles_are_one_based_rows_and_columns(root):
    photos(root, "001/L/S1001L01.png", "001/L/S1001L02.png")
    (circles := root / "CASIA_manual_segmentation").mkdir()
    for stem in ("S1001L01", "S1001L02"):
        with h5py.File(circles / f"{stem}.mat", "w", userblock_size=512) as store:
            store.update(CC_PUPIL=[[71.0], [101]], CC_SCLERA=[[72.0], [99]])
            store.update(RADIO_PUPIL=[[12.0]], RADIO_SCLERA=[[40.0]])
    (lids := root / "CASIA_manual_occlusion_eyelids").mkdir()
    upper, lower = [99, 151, 100], [99, 1, 100]
    savemat(lids / "S1001L01_eyelids_circles.mat", {"upper_eyelid": upper, "lower_eyelid": lower})
    with_lids, without = ingested(root)
    assert with_lids.geometry == without.geometry
    assert (without.geometry.pupil, without.geometry.iris) == ((100, 70, 12), (98, 71, 40))
    assert without.mask is None
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    expected = np.maximum(
        2 * (np.hypot(x - 98, y - 71) <= 40), 3 * (np.hypot(x - 100, y - 70) <= 12)
    )
    expected[(np.hypot(x - 98, y - 150) > 100) | (np.hypot(x - 98, y) > 100)] = 0
    np.testing.assert_array_equal(with_lids.mask, expected)
    assert with_lids.regions == ("iris", "pupil")


def test_where_two_layouts_fit_both_are_named(root):
    photos(root, "S5001L00.jpg", "S5001L01.jpg", "C1_S1_I1.tiff")
    with pytest.raises(EyesetError, match=r"casia-v4 and ubiris-v2.*--layout"):
        ingested(root)
    dataset = ingested(root, layout="CASIA")
    assert len(dataset) == 2
    assert "casia-v4" in reasons(dataset)["C1_S1_I1.tiff"]


def test_numbered_frames_are_not_taken_for_mmu(root):
    dataset = ingested(photos(root, "000101.bmp", "000102.bmp", "000103.bmp"))
    assert dataset.column("subject") == [None] * 3


def test_a_misspelt_layout_names_the_nearest(root):
    with pytest.raises(EyesetError, match="Did you mean `mobius`"):
        Ingest(path=photos(root, "a.png"), layout="mobuis").plan()
