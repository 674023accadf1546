"""Cameras: what each does to the light from a scene."""

from dataclasses import dataclass

import cv2
import numpy as np

from eyeset.eye.picture import Picture, encode, resize


@dataclass(frozen=True)
class Sensor:
    name: str
    pigment: float  # share of the iris's pattern that its wavelength takes from the other layer
    blur: float  # sigma, in iris radii
    noise: float  # grey levels
    gamma: float
    tint: tuple[float, ...] = (1.0,)
    jpeg_quality: int | None = None
    resolution: float = 1.0  # its photosites across, over the frame's pixels across

    @property
    def colour(self) -> bool:
        return len(self.tint) == 3

    def capture(self, scene: np.ndarray, iris_radius: float, rng: np.random.Generator) -> Picture:
        """A picture of `scene`, which is float32, channels first, and 1 at white."""
        sigma = self.blur * iris_radius * rng.uniform(0.8, 1.3)
        exposure = rng.uniform(0.85, 1.12)
        frame = scene.shape[2], scene.shape[1]
        photosites = round(frame[0] * self.resolution), round(frame[1] * self.resolution)
        planes = []
        for plane, tint in zip(scene, self.tint, strict=True):
            light = cv2.pow(resize(cv2.GaussianBlur(plane, (0, 0), sigma), photosites), self.gamma)
            grain = rng.standard_normal(photosites[::-1], np.float32)
            gain = 255 * exposure * tint
            planes.append(cv2.addWeighted(light, gain, grain, self.noise, 0, dtype=cv2.CV_8U))
        image = resize(cv2.merge(planes), frame)  # the mask stays exact
        return Picture.encoded(encode(image, self.jpeg_quality), image.shape)


SENSORS = {
    sensor.name: sensor
    for sensor in (
        Sensor("nir-a", pigment=0.0, blur=0.007, noise=1.5, gamma=1.0),
        Sensor("nir-b", pigment=0.3, blur=0.02, noise=4.0, gamma=1.15),
        # Each of these differs from nir-a in one way, by enough to cost a few percent of EER.
        Sensor("nir-c", pigment=0.0, blur=0.08, noise=14.0, gamma=1.0),
        Sensor("nir-d", pigment=0.78, blur=0.007, noise=1.5, gamma=1.0),
        # Methods are tested on nir-e, nir-f and phone-c, and never tuned on them.
        Sensor("nir-e", pigment=0.0, blur=0.055, noise=14.0, gamma=1.3, resolution=0.25),
        Sensor("nir-f", pigment=0.74, blur=0.025, noise=5.0, gamma=0.8, resolution=0.6),
        Sensor("phone-a", 0.7, 0.007, 2.0, 1.0, tint=(1.0, 1.0, 1.0), jpeg_quality=94),
        Sensor("phone-b", 0.7, 0.018, 5.0, 1.12, tint=(1.04, 0.98, 0.88), jpeg_quality=82),
        Sensor("phone-c", 0.7, 0.06, 12.0, 0.9, (0.92, 1.0, 1.05), jpeg_quality=70, resolution=0.4),
    )
}

# In each spectrum, a good camera to enrol with and a poorer one to probe with.
USUAL_SENSORS = {"infrared": ("nir-a", "nir-b"), "colour": ("phone-a", "phone-b")}
