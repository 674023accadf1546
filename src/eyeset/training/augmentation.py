"""Random changes of viewpoint and light."""

import cv2
import numpy as np

from eyeset.steps.frames import Frame

_GREYS = np.linspace(0, 1, 256, dtype=np.float32)


def augmented(frame: Frame, rng: np.random.Generator) -> Frame:
    image, possible = frame
    height, width = possible.shape
    zoom = float(np.exp(rng.uniform(-0.4, 0.4)))
    move: np.ndarray = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 15), zoom)
    move[:, 2] += rng.uniform(-0.15, 0.15, 2) * (width, height)
    if rng.random() < 0.5:
        move[0] = (0, 0, width - 1) - move[0]
    image, possible = (
        cv2.warpAffine(plane, move, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for plane, flags in ((image, cv2.INTER_LINEAR), (possible, cv2.INTER_NEAREST))
    )
    tone_curve = 255 * _GREYS ** np.float32(np.exp(rng.normal(0, 0.3)))
    pixels: np.ndarray = np.atleast_3d(cv2.LUT(image, tone_curve))
    pixels *= np.exp(rng.normal(0, 0.12, pixels.shape[2])).astype(np.float32)
    pixels *= 1 + rng.normal(0, 0.15) * np.linspace(-1, 1, width, dtype=np.float32)[:, None]
    if rng.random() < 0.3:
        pixels = np.atleast_3d(cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 1.3)))
    grain = rng.standard_normal((height, width, 1), np.float32)
    return pixels + grain * np.float32(rng.uniform(0, 0.06) * pixels[::4, ::4].std()), possible
