import numpy as np
import pytest

from eyeset.eye.code import COLUMNS, ROWS, IrisCode, encode
from eyeset.eye.geometry import Circle
from eyeset.eye.hamming import distances, pack
from eyeset.eye.strip import Strip, strip_of, unwrap


def random_code(rng, share_valid):
    shape = (COLUMNS, 2 * ROWS)
    return IrisCode(rng.random(shape) < 0.5, rng.random(shape) < share_valid)


def plain_distance(probe, other):
    found = []
    for shift in range(-8, 9):
        bits, valid = np.roll(probe.bits, shift, 0), np.roll(probe.valid, shift, 0)
        both = valid & other.valid
        if both.sum() >= 960:
            found.append((bits != other.bits)[both].mean())
    return min(found, default=np.nan)


def test_hamming_agrees_with_a_plain_loop():
    rng = np.random.default_rng(0)
    probes = [random_code(rng, share) for share in (1, 0.6, 0.3, 0)]
    gallery = [random_code(rng, share) for share in np.linspace(0.1, 1, 70)]
    expected = np.array([[plain_distance(probe, other) for other in gallery] for probe in probes])
    found = distances(np.array([*map(pack, probes)]), np.array([*map(pack, gallery)]))
    assert 0 < np.isnan(expected[:3]).sum() < expected[:3].size
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(("turn", "matches"), [(8, True), (-8, True), (14, False)])
def test_a_turned_eye_matches_within_eight_columns(colour_eye, turn, matches):
    strip = strip_of(colour_eye, ROWS, COLUMNS)
    turned = Strip(*(np.roll(plane, turn, 1) for plane in strip))
    distance = distances(pack(encode(strip))[None], pack(encode(turned))[None]).item()
    assert distance < 0.001 if matches else distance > 0.3


def test_the_bits_are_the_phase_of_a_wave():
    phase = 2 * np.pi * 12 * (np.arange(COLUMNS) + 0.5) / COLUMNS
    greys = np.tile(100 + 5 * np.cos(phase), (ROWS, 1)).astype(np.float32)
    code = encode(Strip(greys, np.ones_like(greys, bool)))
    assert code.bits.size == 9600
    assert (code.bits[:, 0] == (np.cos(phase) > 0)).all()
    assert (code.bits[:, ROWS] == (np.sin(phase) > 0)).all()


def test_unwrapping_turns_radius_into_rows():
    y, x = np.mgrid[:201, :201]
    image = np.rint(2 * np.hypot(x - 100, y - 100)).clip(0, 255).astype(np.uint8)
    strip = unwrap(image, None, Circle(100, 100, 30), Circle(100, 100, 90), 6, 36)
    np.testing.assert_allclose(strip.grey.T, np.tile([70, 90, 110, 130, 150, 170], (36, 1)), atol=1)


def test_lids_glints_and_the_frames_edge_are_not_valid():
    image, mask = np.full((201, 150), 90, np.uint8), np.full((201, 150), 2, np.uint8)
    mask[:60] = 0
    image[150:170, 90:110] = 255
    valid = unwrap(image, mask, Circle(100, 100, 30), Circle(100, 100, 90), 6, 36).valid
    right, down, left, up = valid[2:4, [0, 9, 18, 27]].T
    assert left.all()
    assert not (right.any() or down.any() or up.any())


def test_a_normalised_distance_trusts_few_bits_less():
    code = random_code(np.random.default_rng(0), 1)
    quarter = code._replace(valid=code.valid & (np.arange(COLUMNS) < 60)[:, None])
    found = distances(pack(code)[None], np.array([pack(code), pack(quarter)]), normalised=True)
    assert found[0] == pytest.approx([0, 0.25], abs=1e-6)


def test_the_fragile_bits_are_those_that_noise_flips(colour_eye):
    strip = strip_of(colour_eye, ROWS, COLUMNS)
    noisy = strip._replace(grey=strip.grey + np.random.default_rng(0).random(strip.grey.shape) * 9)
    whole, firm = encode(strip), encode(strip, fragile=0.3)
    assert firm.valid.sum() / whole.valid.sum() == pytest.approx(0.7, abs=0.01)
    flipped = encode(noisy).bits != whole.bits
    assert flipped[firm.valid].mean() < flipped[whole.valid & ~firm.valid].mean() / 4


def test_a_colour_iris_is_read_in_the_channel_that_shows_its_texture():
    y, x = np.mgrid[:201, :201]
    red = np.rint(120 + 30 * np.cos(12 * np.arctan2(y - 100, x - 100))).astype(np.uint8)
    flat, ring = np.full_like(red, 60), (Circle(100, 100, 30), Circle(100, 100, 90), ROWS, COLUMNS)
    mixed, alone = (unwrap(each, None, *ring).grey for each in (np.dstack([red, flat, flat]), red))
    np.testing.assert_allclose(mixed, alone, atol=1)
