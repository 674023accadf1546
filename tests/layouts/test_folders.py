"""Folders that have grown for years, and archives of them."""

import shutil
import struct
import zipfile

import numpy as np
import pytest

from eyeset import EyesetError
from eyeset.files import limits
from eyeset.layouts.ingest import Ingest
from tests.building import contents
from tests.layouts.sources import (
    assert_exact,
    by_source,
    encoded,
    eye,
    ingested,
    photos,
    plain_folder,
    reasons,
    write,
)

FAULTS = {
    "images/cut.jpg": "truncated",
    "images/empty.png": "is empty",
    "images/text.png": "not an image",
    "images/link.png": "link to nothing",
    "masks/e5.png": "is 96x72 but images/e5.png is 192x144",
    "masks/orphan.png": "no image",
    "images/Thumbs.db": "operating system",
    "images/._e0.png": "hidden",
    "README.txt": "not an image",
    "previews/e0.png": "outside the images folder",
}


@pytest.fixture
def messy(root):
    plain_folder(root, 7)
    (root / "masks/e6.png").unlink()
    for name in FAULTS:
        write(root / name, "text")
    write(root / "images/cut.jpg", encoded(eye().image, "JPEG")[:900])
    write(root / "images/empty.png", b"")
    write(root / "masks/e5.png", eye(5).mask[::2, ::2])
    write(root / "masks/orphan.png", eye().mask)
    (root / "images/link.png").unlink()
    (root / "images/link.png").symlink_to("gone.png")
    return root


def test_faulty_files_are_rejected_with_reasons_and_the_rest_is_kept(messy):
    dataset = ingested(messy)
    assert_exact(dataset.take(range(5)))
    assert [(sample.mask, sample.regions) for sample in dataset][5:] == [(None, ())] * 2
    assert reasons(dataset).keys() == FAULTS.keys()
    assert all(FAULTS[name] in reason for name, reason in reasons(dataset).items())


def test_the_summary_counts_and_names_them(messy, cli, tmp_path):
    text = cli("ingest", messy, "--out", tmp_path / "out").out
    assert "Rejected 6 files" in text
    assert "images/cut.jpg is truncated" in text


def test_a_dry_run_foretells_the_real_one_and_writes_nothing(messy, cli, tmp_path):
    facts = cli("ingest", messy, "--dry-run", "--json", "--out", tmp_path / "out").facts
    assert not (tmp_path / "out").exists()
    assert "images/e0.png + masks/e0.png" in cli("ingest", messy, "--dry-run").out
    dataset = ingested(messy)
    assert (facts["rows"], facts["masks"]) == (7, 5) == (len(dataset), len(dataset.labelled("")))
    assert {item["source"]: item["reason"] for item in facts["rejections"]} == reasons(dataset)


def test_a_source_that_is_mostly_rejected_stops(root):
    photos(root, "1_L_1.png", "b.png", "c.png")
    with pytest.raises(EyesetError, match=r"2 of 3 files.*\n  b\.png does not fit"):
        ingested(root, pattern="{subject}_{eye}_{n}.png")


def test_odd_names_and_links_cause_no_mix_up(root, tmp_path):
    pairs = {
        "images/a/1.PNG": "Masks/a/1.png",
        "images/b/1.png": "Masks/b/1.BMP",
        "images/c/Zo\u00eb left.v2.png": "Masks/c/Zoe\u0308 left.v2.png",
        "images/d/x.png": "Masks/d/x.png",
    }
    for number, (image, mask) in enumerate(pairs.items()):
        write(root / image, eye(number).image)
        write(root / mask, eye(number).mask)
    (root / "images/d").rename(tmp_path / "elsewhere")
    (root / "images/d").symlink_to(tmp_path / "elsewhere")
    (root / "images/a/loop").symlink_to(root)
    dataset = ingested(root)
    assert_exact(dataset)
    assert dataset.column("id") == ["a/1", "b/1", "Zo\u00eb left.v2", "x"]
    assert [*reasons(dataset)] == ["images/a/loop"]


@pytest.mark.parametrize(
    ("images", "masks"),
    [
        (["a/1.png", "b/1.png"], ["1.png"]),
        (["1.png", "1.jpg"], ["1.png"]),
        (["1.png"], ["1.png", "1.bmp"]),
        (["a/1.png"], ["b/1.png"]),
    ],
)
def test_a_mask_in_doubt_goes_to_no_image(root, images, masks):
    plain_folder(root)
    photos(root / "images", *images)
    for name in masks:
        write(root / "masks" / name, eye().mask)
    dataset = ingested(root)
    assert all(by_source(dataset)[f"images/{name}"].mask is None for name in images)
    assert {*reasons(dataset)} == {f"masks/{name}" for name in masks}


def test_two_folders_of_suffixed_masks_beside_the_same_photographs(root):
    for number, stem in enumerate(("13_Left_1", "13_Right_2")):
        for folder, label in (("iris", 2), ("pupil", 3)):
            write(root / f"{folder}/{stem}.png", eye(number).image)
            write(root / f"{folder}/{stem}m.png", eye(number).mask == label)
    with pytest.raises(EyesetError, match="--mask-suffix=m"):
        ingested(root / "iris")
    folders = [f"{region}={root / region}" for region in ("iris", "pupil")]
    options = {"masks": folders, "mask_suffix": "m", "pattern": "{subject}_{eye}_{n}.png"}
    dataset = ingested(root / "iris", **options)
    assert_exact(dataset, lambda mask: mask * (mask > 1))
    assert (dataset.column("subject"), dataset.column("eye")) == (["13", "13"], ["L", "R"])
    assert not any(str(root).encode() in data for data in contents(dataset.path).values())
    inputs = Ingest(path=root / "iris", **options).inputs()
    assert {path for _, path, _ in inputs} == {root / "iris", root / "pupil"}


def test_masks_that_need_a_suffix_say_which(root):
    plain_folder(root, suffix="_seg.png")
    with pytest.raises(EyesetError, match="--mask-suffix=_seg"):
        ingested(root)
    assert_exact(ingested(root, mask_suffix="_seg"))


def test_a_stray_mask_is_not_a_photograph(root):
    write(photos(root, "a.png", "b.png") / "c.png", eye().mask == 2)
    write(root / "d.png", eye().mask)
    write(root / "dark.png", np.zeros((30, 40), np.uint8))
    assert {*reasons(ingested(root))} == {"c.png", "d.png"}


@pytest.mark.parametrize(
    ("pattern", "name", "facts"),
    [
        ("{subject}_{eye}_{n}.png", "p_07_os_3.PNG", {"subject": "p_07", "eye": "L"}),
        ("{subject}/{session}/*", "x/007/may/a.png", {"subject": "007", "session": "may"}),
        ("{subject:3}{eye}{n}", "012R45.png", {"subject": "012", "eye": "R"}),
        ("{subject}/{subject}-{site}.png", "a-1/a-1-b.png", {"subject": "a-1", "site": "b"}),
    ],
)
def test_patterns(root, pattern, name, facts):
    row = ingested(photos(root, name), pattern=pattern).table.to_pylist()[0]
    assert {column: row[column] for column in facts} == facts


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{subjet}_*", "Did you mean {subject}"),
        ("{subject_*", "brace"),
        ("{subject}_{session}.png", "in two ways"),
    ],
)
def test_a_bad_pattern_says_why(root, pattern, message):
    with pytest.raises(EyesetError, match=message):
        ingested(photos(root, "a_b_c.png"), pattern=pattern)


@pytest.mark.parametrize("wrapped", [False, True])
def test_an_archive_gives_the_same_bytes_as_its_folder(root, tmp_path, wrapped):
    write(plain_folder(root) / "metadata.csv", "file_name,subject\ne0.png,1\ne1.png,2\n")
    inner = {"root_dir": tmp_path, "base_dir": root.name} if wrapped else {"root_dir": root}
    shutil.make_archive(tmp_path / "set", "zip", **inner)
    assert contents(ingested(tmp_path / "set.zip").path) == contents(ingested(root).path)


def test_an_archives_entries_cannot_land_outside(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in ("a.png", "b.png", "../up.png", str(tmp_path / "absolute.png")):
            archive.writestr(zipfile.ZipInfo(name), encoded(eye().image))
    dataset = ingested(tmp_path / "set.zip")
    assert {*reasons(dataset)} == {"up.png", "absolute.png"}
    assert {path.name for path in tmp_path.iterdir()} == {"set.zip", "set.zip-dataset"}


def test_oversized_archives_are_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)  # so that it is written as zip64
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        archive.writestr("a.png", encoded(eye().image))
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100)
    with pytest.raises(EyesetError, match=r"once unpacked.*over the limit"):
        ingested(path)
    data = bytearray(path.read_bytes())
    struct.pack_into("<Q", data, data.rindex(b"PK\x06\x06") + 32, 600_000)
    with pytest.raises(EyesetError, match="600,000 entries"):
        ingested(write(path, bytes(data)))


def test_what_is_no_source_says_so(root, tmp_path):
    dataset = ingested(plain_folder(root))
    (tmp_path / "empty").mkdir()
    for path, message in (
        (tmp_path / "gone", "does not exist"),
        (tmp_path / "empty", "no images"),
        (root / "images/e0.png", "neither a folder nor"),
        (dataset.path, "already an eyeset dataset"),
    ):
        with pytest.raises(EyesetError, match=message):
            Ingest(path=path).run(tmp_path / "out")
