"""Export then ingest returns the same dataset, and each format opens in its real consumer."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from pycocotools.coco import COCO
from pydantic import ValidationError

from eyeset import EyesetError
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.layouts.export import Export
from tests.building import contents, dataset_of
from tests.layouts.sources import eye, ingested

FORMATS = ("folder", "mobius", "coco", "yolo", "huggingface")


def refitted(sample, mask, **changes):
    return replace(sample, geometry_source=None, **changes).with_mask(mask)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Rows of every kind that a format could lose."""
    rng = np.random.default_rng(0)
    ragged = np.where(rng.random(eye(3).mask.shape) < 0.02, 0, eye(3).mask).astype(np.uint8)
    nothing = {"regions": (), "geometry": Geometry(), "geometry_source": None, "label_source": None}
    samples = [
        replace(eye(0, "colour"), split="train").noting(
            Note="=1+1", code="007", score=0.1, ok=True
        ),
        replace(eye(0).child("d/1", "augmented"), split="train").noting(Note="'=2", score=-2.0),
        replace(eye(1), id="=A b", subject="NA", split="test", label_source="model").noting(
            code="8"
        ),
        replace(eye(2), id="=a B", labels=None, split="test", **nothing).noting(Note='é;"\n,x'),
        refitted(eye(3), ragged, split="val", subject=None, group="ab12", eye=None),
        refitted(eye(4), np.zeros_like(ragged), split="val"),
        refitted(eye(5), (eye(5).mask == 1).view(np.uint8), regions=("sclera",), split="train"),
        replace(eye(6), picture=Picture(eye(6).image * np.uint16(2)), bit_depth=12, split="train"),
    ]
    return dataset_of(samples, tmp_path_factory.mktemp("export") / "dataset")


def exported(dataset, root, kind):
    Export(dataset=dataset.path, format=kind).run(root)
    return root


def assert_same(again, dataset):
    rows, expected = (d.table.drop_columns("source").to_pylist() for d in (again, dataset))
    assert rows == expected  # with the hashes of the images and masks
    assert again.rejected.empty


@pytest.mark.parametrize("kind", FORMATS)
def test_export_then_ingest_returns_the_same(dataset, root, kind):
    assert_same(ingested(exported(dataset, root, kind)), dataset)


@pytest.mark.parametrize("kind", FORMATS)
def test_rows_that_look_like_something_else_survive(dataset, root, tmp_path, kind):
    """Masks that say 1 alone, no splits, and names that another layout would claim."""
    samples = [replace(dataset[6], id=f"S5001L0{n}", split=None) for n in range(2)]
    odd = dataset_of(samples, tmp_path / "odd")
    assert_same(ingested(exported(odd, root, kind)), odd)


@pytest.mark.parametrize("kind", FORMATS)
def test_rendered_data_stays_rendered_under_its_licence(infrared, root, kind):
    again = ingested(exported(infrared, root, kind))
    assert {*again.column("origin")} == {"rendered"}
    assert (again.manifest.licence, again.manifest.real) == (infrared.manifest.licence, False)
    assert again.column("population") == infrared.column("population")
    assert b"mobius" not in b"".join(contents(again.path).values()).lower()


def test_rendered_data_cannot_be_ingested_as_real(dataset, root):
    with pytest.raises(EyesetError, match="is rendered"):
        ingested(exported(dataset, root, "folder"), origin="real")


def test_a_mobius_export_is_read_by_its_names_alone(infrared, root):
    (exported(infrared, root, "mobius") / "metadata.csv").unlink()
    again = ingested(root)
    for column in ("subject", "eye", "mask_sha256", "image_sha256", "origin"):
        assert sorted(again.column(column)) == sorted(infrared.column(column))


def test_pycocotools_opens_coco(dataset, root):
    coco = COCO(exported(dataset, root, "coco") / "annotations.json")
    assert {n: c["name"] for n, c in coco.cats.items()} == {1: "sclera", 2: "iris", 3: "pupil"}
    for sample, image in zip(dataset, coco.dataset["images"], strict=True):
        assert (root / image["file_name"]).read_bytes() == sample.picture.data
        mask = np.zeros((image["height"], image["width"]), np.uint8)
        for annotation in coco.imgToAnns[image["id"]]:
            mask += coco.annToMask(annotation) * annotation["category_id"]
        np.testing.assert_array_equal(mask, 0 if sample.mask is None else sample.mask)


def test_hugging_face_opens_it_with_images_decoded(dataset, root, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    from datasets import load_dataset

    loaded = load_dataset(str(exported(dataset, root, "huggingface")))
    for name, split in (("train", "train"), ("validation", "val"), ("test", "test")):
        for row, sample in zip(loaded[name], dataset.in_splits(split), strict=True):
            assert (row["id"], row["subject"]) == (sample.id, sample.subject)
            np.testing.assert_array_equal(row["image"], sample.raw)
            np.testing.assert_array_equal(row["mask"], sample.mask)


@pytest.mark.parametrize(("kind", "name"), [("csv", "index.csv"), ("folder", "metadata.csv")])
def test_no_cell_is_a_formula(dataset, root, kind, name):
    with (exported(dataset, root, kind) / name).open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert (len(rows), rows[0]["Note"], rows[1]["score"]) == (len(dataset), "'=1+1", "-2.0")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_circles_fitted_to_a_mask_are_not_exported(dataset, root):
    with (exported(dataset, root, "folder") / "metadata.csv").open(newline="") as stream:
        radii = [row["iris_r"] for row in csv.DictReader(stream)]
    assert dataset[4].geometry.iris
    assert (radii[4], float(radii[0])) == ("", dataset[0].geometry.iris.r)


def test_a_csv_export_serves_as_metadata_for_the_same_files(dataset, root, tmp_path):
    first = ingested(exported(dataset, root, "folder"))
    table = exported(first, tmp_path / "table", "csv") / "index.csv"
    expected = first.table.select(["id", "subject", "split", "iris_r"]).to_pylist()
    (root / "metadata.csv").unlink()
    again = ingested(root, metadata=table)
    assert again.table.select(["id", "subject", "split", "iris_r"]).to_pylist() == expected


def test_a_misspelt_format_names_the_nearest(dataset):
    with pytest.raises(ValidationError, match="Did you mean `coco`"):
        Export(dataset=dataset.path, format="cocoa")


@pytest.mark.parametrize("name", ["mobius", "coco", "yolo", "huggingface"])
def test_a_cluster_exports_the_same_bytes(infrared, cluster, tmp_path, name):
    export = Export(dataset=infrared.path, format=name)
    export.run(tmp_path / "here")
    with cluster():
        export.run(tmp_path / "there")
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
