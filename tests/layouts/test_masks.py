"""One annotation gives one label map, however it was saved."""

import cv2
import numpy as np
import pytest
from PIL import Image

from eyeset import EyesetError
from eyeset.files.masks.palette import Palette
from tests.layouts.sources import (
    HEIGHT,
    WIDTH,
    assert_exact,
    coloured,
    eye,
    ingested,
    plain_folder,
    reasons,
    write,
)

VOC = [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0)]


def indexed(indices, colours):
    picture = Image.fromarray(indices.astype(np.uint8), "P")
    picture.putpalette(np.array(colours, np.uint8).tobytes())
    return picture


def with_alpha(pixels, shown, hidden=0):
    pixels = np.atleast_3d(pixels).copy()
    pixels[~shown] = hidden
    return np.dstack([pixels, shown * np.uint8(255)])


def mapped(*values):
    return lambda mask: np.array(values, np.uint8)[mask]


def png16(pixels):
    return cv2.imencode(".png", pixels[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


LOSSLESS = {
    "labels": (".png", lambda m: m),
    "rgb": (".png", coloured),
    "rgba": (".png", lambda m: with_alpha(coloured(m), m >= 0)),
    "rgba over hidden white": (".png", lambda m: with_alpha(coloured(m), m > 0, 255)),
    "see-through overlay": (".png", lambda m: np.dstack([coloured(m), (m > 0) * np.uint8(100)])),
    "grey with alpha": (".png", lambda m: with_alpha(m, m > 0, 2)),
    "grey as rgb": (".png", lambda m: np.dstack([m] * 3)),
    "palette of standard colours": (".png", lambda m: indexed(m, coloured(np.arange(4)))),
    "palette in another order": (".png", lambda m: indexed(3 - m, coloured(np.arange(4))[::-1])),
    "palette of other colours": (".png", lambda m: indexed(m, VOC)),
    "palette of greys": (".png", lambda m: indexed(m, [[85 * n] * 3 for n in range(4)])),
    "16-bit": (".png", lambda m: m.astype(np.uint16)),
    "16-bit widened": (".png", lambda m: m.astype(np.uint16) * 257),
    "16-bit rgb": (".png", lambda m: png16(coloured(m))),
    "tiff": (".TIF", lambda m: m),
    "tiff rgb": (".tiff", coloured),
    "tiff 32-bit": (".tiff", lambda m: m.astype(np.int32)),
    "bmp": (".bmp", lambda m: m),
    "bmp rgb": (".bmp", coloured),
    "gif": (".gif", lambda m: indexed(m, VOC)),
    "npy with a channel": (".npy", lambda m: m[..., None]),
    "npy in column order": (".npy", np.asfortranarray),
    **{
        f"npy {kind}": (".npy", lambda m, kind=kind: m.astype(kind))
        for kind in ("u1", "i1", "u2", ">i2", "i4", "u4", "i8", "u8", "f4")
    },
}
TWO_VALUED = {
    "0/1": (".png", lambda on: on.astype(np.uint8)),
    "0/255": (".png", lambda on: on * np.uint8(255)),
    "0/128": (".png", lambda on: on * np.uint8(128)),
    "0/2": (".png", lambda on: on * np.uint8(2)),
    "0/65535": (".png", lambda on: on * np.uint16(65535)),
    "0/4095": (".png", lambda on: on * np.uint16(4095)),
    "1-bit": (".png", lambda on: on),
    "red": (".png", lambda on: coloured(on.astype(int))),
    "white on clear": (".png", lambda on: with_alpha(np.full((*on.shape, 3), 255, "u1"), on, 255)),
    "black on clear": (".png", lambda on: with_alpha(np.zeros((*on.shape, 3), "u1"), on)),
    "palette": (".png", lambda on: indexed(on, VOC)),
    "bool npy": (".npy", lambda on: on),
    "jpeg": (".jpg", lambda on: on * np.uint8(255)),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_every_lossless_form_gives_the_same_labels(root, form):
    suffix, store = LOSSLESS[form]
    dataset = ingested(plain_folder(root, 2, store, suffix))
    assert_exact(dataset)
    assert dataset[0].regions == ("sclera", "iris", "pupil")


@pytest.mark.parametrize("form", TWO_VALUED)
def test_every_two_valued_form_gives_the_named_region(root, form):
    suffix, store = TWO_VALUED[form]
    plain_folder(root, 2, lambda mask: store(mask == 2), suffix)
    dataset = ingested(root, masks=f"iris={root / 'masks'}")
    assert_exact(dataset, mapped(0, 0, 2, 0))
    assert dataset[0].regions == ("iris",)


def assert_right_but_for_the_edge(got, truth, most_wrong):
    """Every pixel has its own label or a close neighbour's: a blend never becomes a third class."""
    for label in range(4):
        nearby = cv2.dilate((truth == label).view(np.uint8), np.ones((5, 5), np.uint8))
        assert nearby[got == label].all()
    assert (got != truth).sum() <= most_wrong * (truth > 0).sum()


@pytest.mark.parametrize("quality", [60, 75, 95])
def test_jpeg_colours(root, quality):
    for number, sample in enumerate(
        ingested(plain_folder(root, 3, coloured, ".jpg", quality=quality))
    ):
        assert_right_but_for_the_edge(sample.mask, eye(number).mask, 0.01)


@pytest.mark.parametrize(
    ("store", "palette"),
    [(coloured, None), (mapped(0, 85, 170, 255), "85=sclera,170=iris,255=pupil")],
)
def test_blurred_edges_never_become_a_third_class(root, store, palette):
    plain_folder(root, 3, lambda mask: cv2.GaussianBlur(store(mask), (0, 0), 0.7))
    for number, sample in enumerate(ingested(root, palette=palette)):
        assert_right_but_for_the_edge(sample.mask, eye(number).mask, 0.01)


def test_a_blend_that_equals_a_class_is_still_a_blend(root):
    """Half way from 0 to 170 is exactly 85, the sclera's value."""
    truth = np.zeros((HEIGHT, WIDTH), np.uint8)
    truth[40:100, 20:60], truth[40:100, 90:170], truth[60:80, 120:140] = 1, 2, 3
    stored = mapped(0, 85, 170, 255)(truth)
    stored[39, 90:170], stored[59, 120:140] = 85, 212
    dataset = ingested(
        plain_folder(root, 1, lambda _: stored), palette="85=sclera,170=iris,255=pupil"
    )
    assert_right_but_for_the_edge(dataset[0].mask, truth, 0.02)


def test_the_set_decides_what_a_mask_that_lacks_a_class_means(root):
    plain_folder(root)
    write(root / "masks/e0.png", mapped(0, 1, 0, 0)(eye(0).mask))
    write(root / "masks/e1.png", mapped(0, 1, 2, 2)(eye(1).mask))
    only_sclera, no_pupil, _ = ingested(root)
    assert only_sclera.mask.max() == 1
    assert only_sclera.regions == ("sclera", "iris", "pupil")
    assert no_pupil.regions == ("sclera", "iris")


def test_a_region_that_no_mask_draws_is_unknown(root):
    dataset = ingested(plain_folder(root, 2, mapped(0, 0, 2, 3)))
    assert dataset[0].regions == ("iris", "pupil")


def test_a_class_in_one_mask_of_many_settles_the_set(root):
    for number in range(40):
        write(root / f"images/{number}.png", eye().image)
        write(root / f"masks/{number}.png", eye().mask * (number == 39 or eye().mask == 1))
    np.testing.assert_array_equal(ingested(root)[39].mask, eye().mask)


@pytest.mark.parametrize(
    ("store", "message", "palette", "expected"),
    [
        (mapped(0, 0, 255, 0), "only 0 and 255.*--masks REGION=DIR", "255=iris", (0, 0, 2, 0)),
        (mapped(0, 0, 1, 0), "only 0 and 1.*--palette", "iris=1", (0, 0, 2, 0)),
        (mapped(0, 85, 170, 255), "0, 85, 170, 255.*--palette", "85=sclera,170=iris,255=pupil", ()),
        (mapped(0, 1, 2, 4), "0, 1, 2, 4", "1=sclera,2=iris,4=pupil", ()),
        (mapped(*VOC), "#008000, #800000, #808000", "128,0,0=sclera,#008000=iris,olive=pupil", ()),
        (
            mapped(0, 3, 2, 1),
            "do not nest.*'1=pupil,2=iris,3=sclera'",
            "1=pupil,2=iris,3=sclera",
            (),
        ),
        (
            mapped(0, 2, 1, 3),
            "do not nest.*'1=iris,2=sclera,3=pupil'",
            "1=iris,2=sclera,3=pupil",
            (),
        ),
        (mapped(0, 0, 1, 2), "do not nest.*'1=iris,2=pupil'", "1=iris,2=pupil", (0, 0, 2, 3)),
        (mapped(3, 2, 1, 0), "do not nest", "3=none,2=sclera,1=iris,0=pupil", ()),
        (lambda m: coloured(m)[..., ::-1], "do not nest", "blue=sclera,green=iris,red=pupil", ()),
        (lambda m: np.where(m[..., None], coloured(m), np.uint8(255)), "255", "white=none", ()),
    ],
)
def test_an_ambiguous_set_stops_and_the_option_settles_it(root, store, message, palette, expected):
    plain_folder(root, 3, store)
    with pytest.raises(EyesetError, match=message):
        ingested(root)
    assert_exact(ingested(root, palette=palette), mapped(*expected or range(4)))


def test_sclera_and_iris_alone_are_not_taken_for_iris_and_pupil(root):
    assert_exact(ingested(plain_folder(root, 6, mapped(0, 1, 2, 2))), mapped(0, 1, 2, 2))


def test_an_unknown_colour_in_one_mask_of_many_is_named(root):
    for number in range(40):
        stored = coloured(eye().mask)
        stored[:9, :30] = (255, 255, 0) if number == 39 else 0
        write(root / f"images/{number}.png", eye().image)
        write(root / f"masks/{number}.png", stored)
    with pytest.raises(EyesetError, match=r"masks/39\.png holds .*#ffff00=REGION"):
        ingested(root)


def test_a_thin_void_border_does_not_turn_labels_into_noise(root):
    def bordered(mask):
        outside = cv2.dilate(mask, np.ones((3, 3), np.uint8)) > 0
        return np.where(outside & (mask == 0), np.uint8(255), mask)

    with pytest.raises(EyesetError, match="0, 1, 2, 3, 255"):
        ingested(plain_folder(root, 3, bordered))
    assert_exact(ingested(root, palette="255=none"))


@pytest.mark.parametrize("full", [np.uint8(255), np.uint16(65535)])
def test_an_antialiased_region_is_cut_half_way(root, full):
    def soft(mask):
        return cv2.GaussianBlur((mask == 2) * full, (0, 0), 0.8)

    for number, sample in enumerate(ingested(plain_folder(root, 2, soft), masks="iris=masks")):
        np.testing.assert_array_equal(sample.mask, 2 * (soft(eye(number).mask) > full / 2))


def test_a_png_that_was_once_a_jpeg_is_not_taken_for_labels(root):
    def resaved(mask):
        data = cv2.imencode(".jpg", (mask == 3) * np.uint8(255), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
        return cv2.imdecode(data, cv2.IMREAD_GRAYSCALE)

    assert_exact(ingested(plain_folder(root, 3, resaved), masks="pupil=masks"), mapped(0, 0, 0, 3))


def test_inverted_masks_stop(root):
    plain_folder(root, 2, mapped(255, 255, 0, 255))
    with pytest.raises(EyesetError, match=r"inverted.*'0=iris,255=none'"):
        ingested(root, masks="iris=masks")
    assert_exact(ingested(root, masks="iris=masks", palette="0=iris,255=none"), mapped(0, 0, 2, 0))


def test_a_label_map_is_not_taken_for_one_region(root):
    with pytest.raises(EyesetError, match="should hold two values"):
        ingested(plain_folder(root), masks="iris=masks")


def test_small_labels_in_a_jpeg_are_refused(root):
    with pytest.raises(EyesetError, match="JPEG does not keep"):
        ingested(plain_folder(root, 3, suffix=".jpg"))


def test_region_folders_layer_pupil_over_iris_over_sclera(root):
    for number in range(3):
        write(root / f"images/e{number}.png", eye(number).image)
        for label, region in enumerate(("sclera", "iris", "pupil"), 1):
            write(root / f"masks/{region}/e{number}.png", eye(number).mask >= label)
    assert_exact(ingested(root))
    (root / "masks/iris/e0.png").unlink()
    assert ingested(root)[0].regions == ("sclera", "pupil")


def test_a_photograph_or_a_pickle_among_the_masks_is_rejected(root):
    plain_folder(root, 5)
    write(root / "masks/e0.png", eye(0, "colour").image)
    (root / "masks/e1.png").unlink()
    write(root / "masks/e1.npy", np.array([[{}, {}]] * 2))
    dataset = ingested(root)
    assert [sample.mask is None for sample in dataset] == [True, True, False, False, False]
    assert "photograph" in reasons(dataset)["masks/e0.png"]
    assert "object" in reasons(dataset)["masks/e1.npy"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("1=irsi", "Did you mean `iris`"), ("1", "VALUE=REGION"), ("1=iris,1=pupil", "two meanings")],
)
def test_a_bad_palette_says_why(text, message):
    with pytest.raises(EyesetError, match=message):
        Palette.parse(text)
