import io

import numpy as np
import pytest
from PIL import Image

from eyeset import EyesetError
from eyeset.eye.picture import decode, encode

NOISE = np.random.default_rng(0).integers(0, 2**16, (9, 13, 3), np.uint16)
COLOUR = NOISE.astype(np.uint8)


@pytest.mark.parametrize(
    "pixels", [COLOUR, COLOUR[..., 0], COLOUR[::-1, ::2], COLOUR[:1, :1], NOISE, NOISE[..., 0]]
)
def test_a_png_is_lossless(pixels):
    decoded = decode(encode(pixels))
    assert decoded.dtype == pixels.dtype and np.array_equal(decoded, pixels)
    assert decoded.flags.c_contiguous and decoded.flags.writeable


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (COLOUR, {"optimize": True}),
        (COLOUR, {"transparency": (1, 2, 3)}),
        (COLOUR[..., 0], {"transparency": 7}),
        (COLOUR, {"icc_profile": b"not a profile"}),
    ],
)
def test_another_programs_png_gives_its_pixels(pixels, options):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", **options)
    assert np.array_equal(decode(file.getvalue()), pixels)


@pytest.mark.parametrize("kept", [10, 26, 60, 200])
def test_a_truncated_png_is_named(kept):
    with pytest.raises(EyesetError, match="truncated"):
        decode(encode(COLOUR)[:kept])
