"""Photographs keep their pixels and depth, and lose their personal metadata."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from eyeset.files.limits import UnusableError
from eyeset.files.photos import read_photo
from tests.building import contents
from tests.layouts.sources import encoded, eye, ingested, write

SECRET = "Jane Doe"
UNDO = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}  # Pillow's turn that an orientation reverses


def exif(orientation=1):
    tags = Image.Exif()
    tags[0x0112], tags[0x013B] = orientation, SECRET
    tags.get_ifd(0x8825)[27] = SECRET.encode()
    return tags


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_infrared_keeps_its_range_and_the_set_has_one_depth(root, suffix, bits):
    bright = (eye().image / 255 * (2**bits - 1)).astype(np.uint16)
    write(root / f"bright{suffix}", bright)
    write(root / f"dark{suffix}", bright // 300)
    dataset = ingested(root)
    assert dataset.column("bit_depth") == [bits, bits]
    np.testing.assert_array_equal(dataset[0].raw, bright)
    np.testing.assert_array_equal(dataset[1].raw, bright // 300)
    np.testing.assert_array_equal(dataset[0].image, eye().image)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("L", ".bmp"),
        ("RGB", ".bmp"),
        ("RGB", ".tif"),
        ("RGBA", ".png"),
        ("LA", ".png"),
        ("P", ".png"),
    ],
)
def test_lossless_forms_keep_their_pixels(root, mode, suffix):
    picture = Image.fromarray(eye(0, "colour").image).convert(mode)
    write(root / f"a{suffix}", picture)
    expected = picture.convert("L" if mode.startswith("L") else "RGB")
    np.testing.assert_array_equal(ingested(root)[0].image, expected)


@pytest.mark.parametrize("drawn_upright", [True, False])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tiff"])
@pytest.mark.parametrize("orientation", UNDO)
def test_a_turned_photograph_lines_up_with_its_mask(root, orientation, suffix, drawn_upright):
    def stored(pixels):
        return Image.fromarray(pixels).transpose(UNDO[orientation])

    image, mask = eye(0, "colour").image[20:, 30:], eye(0, "colour").mask[20:, 30:]
    path = write(root / f"images/a{suffix}", stored(image), exif=exif(orientation))
    write(root / "masks/a.png", mask if drawn_upright else stored(mask))
    sample = ingested(root)[0]
    with Image.open(path) as seen:
        np.testing.assert_array_equal(sample.image, ImageOps.exif_transpose(seen))
    assert np.abs(sample.image.astype(int) - image).mean() < 5
    np.testing.assert_array_equal(sample.mask, mask)


def test_personal_metadata_is_removed_and_the_pixels_are_not_touched(root):
    image, text = eye(0, "colour").image, PngImagePlugin.PngInfo()
    text.add_text("Author", SECRET)
    everywhere = {
        "exif": exif(),
        "comment": SECRET,
        "xmp": SECRET.encode(),
        "icc_profile": SECRET.encode(),
    }
    write(root / "a.jpg", encoded(image, "JPEG", **everywhere) + SECRET.encode())
    write(root / "b.jpg", image, progressive=True, **everywhere)
    write(root / "c.png", image, pnginfo=text, exif=exif())
    write(root / "d.tiff", image, description=SECRET)
    write(root / "e.webp", image, exif=exif(), lossless=True)
    assert all(SECRET.encode() in data for data in contents(root).values())
    dataset = ingested(root)
    assert not any(SECRET.encode() in data for data in contents(dataset.path).values())
    for sample, path in zip(dataset, sorted(root.iterdir()), strict=True):
        with Image.open(path) as original:
            np.testing.assert_array_equal(sample.image, original)
    assert dataset[0].picture.data == encoded(image, "JPEG")
    assert dataset[2].picture.data == encoded(image)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "TIFF", "WEBP"])
def test_a_file_cut_anywhere_is_refused(kind):
    data = encoded(eye(0, "colour", scale=2).image, kind)
    for length in (0, 3, 30, 200, len(data) // 2, len(data) - 20):
        with pytest.raises(UnusableError):
            read_photo(data[:length])


@pytest.mark.parametrize("spectrum", ["infrared", "colour"])
def test_a_cut_jpeg_that_was_closed_again_is_told_from_one_with_a_grey_border(spectrum):
    image = eye(0, spectrum, scale=2).image.copy()
    data = encoded(image, "JPEG")
    with pytest.raises(UnusableError, match="truncated"):
        read_photo(data[: len(data) // 2] + b"\xff\xd9")
    image[-48:] = 128
    assert read_photo(encoded(image, "JPEG")).picture.shape == image.shape


def test_a_png_with_a_flipped_bit_is_refused():
    data = bytearray(encoded(eye().image))
    data[len(data) // 2] ^= 1
    with pytest.raises(UnusableError, match="damaged"):
        read_photo(bytes(data))


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_an_oversized_image_is_refused_from_its_header(side):
    data = bytearray(encoded(eye().image))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UnusableError, match="limit of 80,000,000 pixels"):
        read_photo(bytes(data))


def test_a_stack_of_pages_is_not_read_as_its_first():
    pages = encoded(eye().image, "TIFF", save_all=True, append_images=[Image.new("L", (9, 9))])
    with pytest.raises(UnusableError, match="2 pages"):
        read_photo(pages)
