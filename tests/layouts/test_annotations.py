"""The exports of annotation tools."""

import base64
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask

from eyeset import EyesetError
from eyeset.layouts.shapes import rle
from eyeset.layouts.shapes.polygons import covering_centres, through_pixels, traced
from tests.layouts.sources import (
    HEIGHT,
    WIDTH,
    assert_exact,
    encoded,
    eye,
    ingested,
    photos,
    reasons,
    write,
)

CLASSES = {"Pupil": 3, "sclera": 1, "left_iris": 2}  # in no useful order, and overlapping
SIZE = {"width": WIDTH, "height": HEIGHT}
regions = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14))


def outline(number, label):
    """A region and all that lies within it, through the outermost pixels."""
    region = (eye(number).mask >= label).view(np.uint8)
    return cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0].reshape(-1, 2)


def compressed(number, label):
    runs = coco_mask.encode(np.asfortranarray(eye(number).mask >= label))
    return runs | {"counts": runs["counts"].decode()}


def plain_runs(number, label):
    flat = (eye(number).mask >= label).ravel(order="F")
    edges = [0, *np.flatnonzero(flat[1:] != flat[:-1]) + 1, flat.size]
    return {"size": [HEIGHT, WIDTH], "counts": np.diff(edges).tolist()}


def pixel_squares(number, label):
    """One rectangle for each column of the region, along the pixels' edges."""
    region = eye(number).mask >= label
    spans = ((x, np.flatnonzero(column)) for x, column in enumerate(region.T) if column.any())
    return [[x, t := int(ys[0]), x + 1, t, x + 1, b := int(ys[-1]) + 1, x, b] for x, ys in spans]


def coco(names, segmentation=compressed, classes=CLASSES, first=0):
    return {
        "images": [{"id": n, "file_name": name, **SIZE} for n, name in enumerate(names, first)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(classes)],
        "annotations": [
            {"image_id": number, "category_id": n, "segmentation": segmentation(number, label)}
            for number in range(first, first + len(names))
            for n, label in enumerate(classes.values())
        ],
    }


def labelme(number, name, **more):
    shapes = [
        {"label": label, "shape_type": "polygon", "points": outline(number, value).tolist()}
        for label, value in CLASSES.items()
    ]
    size = {"imageWidth": WIDTH, "imageHeight": HEIGHT}
    return json.dumps({"version": "5.4", "shapes": shapes, "imagePath": name, **size, **more})


def yolo(number):
    polygons = (outline(number, label) / (WIDTH, HEIGHT) for label in CLASSES.values())
    return "".join(
        f"{n} {' '.join(f'{v:.6f}' for v in p.ravel())}\n" for n, p in enumerate(polygons)
    )


@pytest.mark.parametrize("segmentation", [compressed, plain_runs, pixel_squares])
def test_coco(root, segmentation):
    photos(root, "images/a.png", "images/b.png", "images/unlabelled.png")
    write(root / "annotations/instances.json", json.dumps(coco(["a.png", "b.png"], segmentation)))
    dataset = ingested(root)
    assert_exact(dataset.take([0, 1]))
    assert (dataset[2].mask, reasons(dataset)) == (None, {})


@pytest.mark.parametrize(
    ("image", "table"),
    [
        ("{}/a.png", "{}/_annotations.coco.json"),
        ("{}2017/a.png", "annotations/instances_{}2017.json"),
        ("images/{}/a.png", "annotations/instances_{}.json"),
    ],
)
def test_coco_splits_with_equal_names(root, image, table):
    for number, part in enumerate(("train", "val")):
        write(root / image.format(part), eye(number).image)
        write(root / table.format(part), json.dumps(coco(["a.png"], first=number)))
    dataset = ingested(root)
    assert_exact(dataset)
    assert dataset.column("split") == ["train", "val"]


def test_an_annotation_never_moves_to_a_namesake_in_another_split(root):
    photos(root, "train/a.png", "train/b.png", "val/c.png")
    write(root / "train/_annotations.json", json.dumps(coco(["b.png"], first=1)))
    write(root / "val/_annotations.json", json.dumps(coco(["a.png", "c.png"], first=1)))
    assert [sample.mask is None for sample in ingested(root)] == [True, False, False]


def test_coco_faults_cost_only_their_own_masks(root):
    photos(root, "a.png", "b.png", "c.png", "d.png")
    content = coco(["a.png", "b.png", "c.png", "d.png", "gone.png"])
    content["annotations"][3]["segmentation"] = []
    content["images"][2]["width"] = 50
    write(root / "coco.json", json.dumps(content))
    dataset = ingested(root)
    assert [sample.mask is None for sample in dataset] == [False, True, True, False]
    assert {*reasons(dataset)} == {f"coco.json:{name}.png" for name in ("b", "c", "gone")}


def test_a_truncated_coco_file_stops(root):
    write(photos(root, "a.png") / "coco.json", json.dumps(coco(["a.png"]))[:-40])
    with pytest.raises(EyesetError, match=r"coco\.json is not valid JSON"):
        ingested(root)


def test_classes_match_by_name_or_by_the_palette(root):
    classes = {"Pupille": 3, "Lederhaut": 1, "iris": 2, "eyelash": 1}
    write(photos(root, "a.png") / "coco.json", json.dumps(coco(["a.png"], classes=classes)))
    with pytest.raises(EyesetError, match="--palette 'Pupille=pupil'"):
        ingested(root)
    assert_exact(ingested(root, palette="Pupille=pupil,Lederhaut=sclera"))


def test_annotations_on_a_published_naming_ask_and_then_keep_the_subjects(root):
    write(photos(root, "S5007L00.png") / "coco.json", json.dumps(coco(["S5007L00.png"])))
    with pytest.raises(EyesetError, match="casia-v4 and coco"):
        ingested(root)
    dataset = ingested(root, layout="coco")
    assert_exact(dataset)
    assert dataset[0].subject == "007"


def test_masks_and_annotations_together_ask_which(root):
    write(photos(root, "images/a.png") / "coco.json", json.dumps(coco(["a.png"])))
    write(root / "masks/a.png", eye(1).mask)
    with pytest.raises(EyesetError, match="coco and folder"):
        ingested(root)
    assert_exact(ingested(root, layout="coco"))
    assert_exact(ingested(root, layout="folder"), lambda _: eye(1).mask)


def test_labelme_beside_renamed_and_embedded(root):
    photos(root, "a.png", "b.png")
    write(root / "a.json", labelme(0, "a.png"))
    write(root / "b.json", labelme(1, "..\\old\\a.png"))
    embedded = base64.b64encode(encoded(eye(2).image)).decode()
    write(root / "c.json", labelme(2, "c.png", imageData=embedded))
    write(root / "d.json", '{"shapes": [')
    dataset = ingested(root)
    assert_exact(dataset)
    assert (len(dataset), [*reasons(dataset)]) == (3, ["d.json"])


def test_labelme_circles(root):
    shapes = [
        {"label": "pupil", "shape_type": "circle", "points": [[90, 70], [96, 78]]},
        {"label": "iris", "shape_type": "circle", "points": [[90, 70], [120, 70]]},
        {"label": "pupil", "shape_type": "point", "points": [[5, 5]]},
    ]
    write(photos(root, "a.png") / "a.json", json.dumps({"shapes": shapes}))
    sample = ingested(root)[0]
    assert sample.geometry.pupil == pytest.approx((90, 70, 10.5), abs=0.3)
    assert sample.geometry.iris == pytest.approx((90, 70, 30.5), abs=0.3)


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("data.yaml", "names: [Pupil, sclera, left_iris]"),
        ("dataset.yml", "names:\n  2: iris\n  0: pupil\n  1: sclera"),
        ("classes.txt", "pupil\r\nsclera\r\niris\r\n"),
    ],
)
def test_yolo(root, file, names):
    for number, part in enumerate(("train", "val")):
        write(root / f"images/{part}/a.png", eye(number).image)
        write(root / f"labels/{part}/a.txt", yolo(number))
    write(root / file, names)
    dataset = ingested(root)
    assert_exact(dataset)
    assert (dataset.column("split"), reasons(dataset)) == (["train", "val"], {})


def test_yolo_classes_are_never_taken_by_order(root):
    write(photos(root, "a.png") / "a.txt", yolo(0))
    with pytest.raises(EyesetError, match=r"found 0, 1, 2.*--palette"):
        ingested(root)
    assert_exact(ingested(root, palette="0=pupil,1=sclera,2=iris"))


def test_yolo_boxes_are_not_masks(root):
    write(photos(root, "images/a.png", "images/b.png") / "labels/a.txt", "0 0.5 0.5 0.2 0.2")
    assert "boxes" in reasons(ingested(root))["labels/a.txt"]


@pytest.mark.parametrize("images_apart", [False, True])
def test_cvat_colours_mean_what_the_label_map_says(root, images_apart):
    colours = np.array([(0, 0, 0), (0, 0, 255), (250, 50, 83), (255, 0, 0)], np.uint8)
    export = root.with_name("task") if images_apart else root
    lines = ["# label:color_rgb:parts:actions", "background:0,0,0::", "eyelash:9,200,9::"]
    lines += ["iris:250,50,83::", "pupil:255,0,0::", "sclera:0,0,255::"]
    write(export / "labelmap.txt", "\n".join(lines))
    for number in range(2):
        stored = colours[eye(number).mask]
        stored[:5, :40] = 9, 200, 9
        write(root / f"JPEGImages/{number}.png", eye(number).image)
        write(export / f"SegmentationClass/{number}.png", stored)
        write(export / f"SegmentationObject/{number}.png", eye(number).mask)
    assert_exact(ingested(root, masks=[export] if images_apart else []))


@given(regions)
def test_run_lengths_agree_with_pycocotools(region):
    theirs = coco_mask.encode(np.asfortranarray(region))["counts"].decode()
    assert rle.encode(region)["counts"] == theirs
    np.testing.assert_array_equal(rle.decode(theirs, region.shape), region)


def test_polygons_agree_with_pycocotools():
    angles = np.linspace(0, 2 * np.pi, 17)[:-1]
    points = np.column_stack([70.3 + 75 * np.cos(angles), 50.8 + 31 * np.sin(angles)])
    runs = coco_mask.frPyObjects([points.ravel().tolist()], 100, 140)[0]
    theirs = rle.decode(runs["counts"].decode(), (100, 140))
    assert (covering_centres(points, (100, 140)) != theirs).sum() < 0.003 * theirs.sum()


@pytest.mark.parametrize("density", [0, 0.1, 0.5, 0.7, 0.9, 1])
def test_traced_polygons_fill_back_exactly_with_their_holes(density):
    for seed in range(20):
        region = np.random.default_rng(seed).random((20, 24)) < density
        filled = np.zeros_like(region)
        for polygon in traced(region):
            filled |= through_pixels(polygon + 0.5, region.shape)
        np.testing.assert_array_equal(filled, region)
