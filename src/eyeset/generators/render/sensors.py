"""Cameras: what each does to the light from a scene."""

from dataclasses import dataclass

import cv2
import numpy as np

from eyeset.eye.picture import Picture, encode


@dataclass(frozen=True)
class Sensor:
    name: str
    pigment: float  # share of the iris's pattern that its wavelength takes from the other layer
    blur: float  # sigma, in iris radii
    noise: float  # grey levels
    gamma: float
    tint: tuple[float, ...] = (1.0,)
    jpeg_quality: int | None = None

    @property
    def colour(self) -> bool:
        return len(self.tint) == 3

    def capture(self, scene: np.ndarray, iris_radius: float, rng: np.random.Generator) -> Picture:
        """A picture of `scene`, which is float32, channels first, and 1 at white."""
        sigma = self.blur * iris_radius * rng.uniform(0.8, 1.3)
        exposure = rng.uniform(0.85, 1.12)
        planes = []
        for plane, tint in zip(scene, self.tint, strict=True):
            light = cv2.pow(cv2.GaussianBlur(plane, (0, 0), sigma), self.gamma)
            grain = rng.standard_normal(plane.shape, np.float32)
            gain = 255 * exposure * tint
            planes.append(cv2.addWeighted(light, gain, grain, self.noise, 0, dtype=cv2.CV_8U))
        image = cv2.merge(planes)
        return Picture.encoded(encode(image, self.jpeg_quality), image.shape)


SENSORS = {
    sensor.name: sensor
    for sensor in (
        Sensor("nir-a", pigment=0.0, blur=0.007, noise=1.5, gamma=1.0),
        Sensor("nir-b", pigment=0.72, blur=0.02, noise=4.0, gamma=1.15),
        Sensor("phone-a", 0.7, 0.007, 2.0, 1.0, tint=(1.0, 1.0, 1.0), jpeg_quality=94),
        Sensor("phone-b", 0.7, 0.018, 5.0, 1.12, tint=(1.04, 0.98, 0.88), jpeg_quality=82),
    )
}

# In each spectrum, a good camera to enrol with and a poorer one to probe with.
USUAL_SENSORS = {"infrared": ("nir-a", "nir-b"), "colour": ("phone-a", "phone-b")}
