"""Any camera at all: one drawn afresh for each capture."""

import cv2
import numpy as np

from eyeset.eye.picture import Picture, encode
from eyeset.eye.regions import IRIS
from eyeset.generators.render.noise import log_uniform, planes
from eyeset.generators.render.strokes import lines

_FAINTEST = 12  # grey levels that an eye should span, so that a person could label it
_BRIGHTEST = 185  # and the most that its iris may average


def any_camera(
    scene: np.ndarray, mask: np.ndarray, iris_radius: float, rng: np.random.Generator
) -> Picture:
    """A picture of `scene`, which is float32, channels first, and 1 at white."""
    light = _defocused(_through_lens(scene, rng), iris_radius, rng)
    image = _noisy(*_exposed(light, mask, rng), rng)
    if rng.random() < 0.1:
        _stamp(image, rng)
    quality = int(rng.integers(55, 98)) if rng.random() < 0.6 else None
    return Picture.encoded(encode(image, quality), image.shape)


def _through_lens(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With vignetting and a colour cast, channels last."""
    y, x = (np.linspace(-1, 1, n, dtype=np.float32) + rng.normal(0, 0.3) for n in scene.shape[1:])
    scene = scene / (1 + 1.2 * rng.random() ** 2 * (x * x + y[:, None] ** 2))
    if len(scene) == 3:
        grey = scene.mean(axis=0)
        scene = (grey + rng.uniform(0.3, 1.3) * (scene - grey)).clip(1e-4)
        scene *= planes(np.exp(rng.normal(0, rng.choice([0.04, 0.12, 0.28]), 3)))
    return np.ascontiguousarray(scene.transpose(1, 2, 0))


def _exposed(
    light: np.ndarray, mask: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """In grey levels, and how bright the exposure is, with 1 for full."""
    light = np.atleast_3d(cv2.pow(light, log_uniform(rng, 0.65, 1.8)))
    exposure = log_uniform(rng, 0.06, 0.4) if rng.random() < 0.25 else rng.uniform(0.3, 0.9)
    exposure *= 1 + 0.5 * (rng.random() < 0.15)
    gain = 255 * exposure / (float(np.quantile(light[::4, ::4], 0.88)) + 0.02)
    if (iris := light[mask == IRIS]).size:
        dark, bright = np.quantile(light[mask > 0].mean(axis=1), (0.1, 0.9)).tolist()
        gain *= min(max(_FAINTEST / (gain * (bright - dark) + 1e-3), 1), 4)
        gain = min(gain, _BRIGHTEST / float(iris.mean()))
    if rng.random() < 0.5:
        return light * gain, exposure
    # Glare inside the lens, or a raised black level.
    veil = min(exposure, 0.3) * log_uniform(rng, 0.04, 1.3)
    tint = np.exp(rng.normal(0, 0.2, light.shape[2]), dtype=np.float32)
    return light * (gain * (1 - veil)) + 255 * veil * tint, exposure


def _noisy(light: np.ndarray, exposure: float, rng: np.random.Generator) -> np.ndarray:
    height, width, channels = light.shape
    grain: np.ndarray = rng.standard_normal((height, width), np.float32)
    if rng.random() < 0.4:  # denoising leaves blotches
        grain = 2 * cv2.GaussianBlur(grain, (0, 0), rng.uniform(0.6, 1.2))
    light += grain[..., None] * (log_uniform(rng, 0.5, 8) * exposure**0.7)
    if channels == 3 and rng.random() < 0.4:  # colour noise is coarser
        blotches = rng.standard_normal((height // 3, width // 3, 3), np.float32)
        light += cv2.resize(blotches, (width, height)) * rng.uniform(0.3, 1.5)
    return cv2.convertScaleAbs(light.clip(0))


def _defocused(light: np.ndarray, iris_radius: float, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.12:  # movement
        smear = np.zeros((2 * int(0.12 * iris_radius) + 3,) * 2, np.uint8)
        middle = len(smear) // 2
        reach = (middle - 1) * rng.random() * np.exp(1j * rng.uniform(0, np.pi))
        lines(smear, middle * (1 + 1j) + np.array([[-reach, reach]]), 1)
        light = cv2.filter2D(light, -1, smear / smear.sum())
    light = cv2.GaussianBlur(light, (0, 0), max(iris_radius * log_uniform(rng, 0.005, 0.075), 0.3))
    if rng.random() < 0.15:  # a phone's sharpening
        halo = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.8, 2))
        return (light + rng.uniform(0.3, 1.2) * (light - halo)).clip(1e-4)
    return light


def _stamp(image: np.ndarray, rng: np.random.Generator) -> None:
    """A clock or a frame number, burnt into the picture's edge."""
    height, width = image.shape[:2]
    text = "".join(rng.choice(list("0123456789:- "), rng.integers(6, 20)))
    at = (int(width * rng.uniform(0, 0.4)), int(height * rng.choice([0.07, 0.98])))
    scale = height * rng.uniform(0.0012, 0.0026)
    cv2.putText(image, text, at, cv2.FONT_HERSHEY_SIMPLEX, scale, (255, 255, 255), 1, cv2.LINE_AA)
