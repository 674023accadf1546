"""Match close-ups that have no masks: irises that fill the frame, inside a black surround.

Each photograph in CIRCLES.csv (columns ID, x_pup, y_pup, r_pup, x_iri, y_iri, r_iri) is captured
again several times: turned, rescaled, dilated, relit, tinted if grey, and given glints. Copies of
one photograph are far more alike than two real captures, so this tests the finding of circles.

Run: python -m benchmarks.quality.close_ups OUT CIRCLES.csv... [--same A.png=B.png]...
     eyeset match OUT
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from eyeset import dilate
from eyeset.eye.geometry import Circle, Geometry
from eyeset.eye.picture import Picture, decode, rgb
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import DatasetStep
from eyeset.steps.seeding import rng_for

FRAME, CAPTURES = (768, 576), 6
TINTS = np.array([(1.25, 0.8, 0.4), (0.8, 0.95, 1.1), (1.0, 1.0, 0.65)])


def photographs(tables):
    for table in tables:
        for row in csv.DictReader(table.read_text().splitlines()):
            if not row["ID"].startswith("mask"):
                path = next(table.parent.glob(f"**/{row['ID']}"))
                path = table.parent / "iris" / row["ID"] if "mask" in path.parts else path
                circles = [[float(row[f"{n}_{part}"]) for n in "xyr"] for part in ("pup", "iri")]
                yield Sample(
                    row["ID"],
                    Picture(decode(path.read_bytes())),
                    geometry=Geometry(*map(Circle._make, circles)),
                )


def recaptured(eye, rng):
    """A new image of `eye`, and its pupil and iris there."""
    ratio = np.clip(eye.geometry.dilation + rng.uniform(-0.08, 0.12), 0.2, 0.65)
    dilated = dilate(eye, float(ratio))
    iris, radius = eye.geometry.iris, rng.uniform(200, 280)
    centre = np.array(FRAME) / 2 + rng.uniform(-15, 15, 2)
    move = cv2.getRotationMatrix2D(iris[:2], rng.uniform(-9, 9), radius / iris.r)
    move[:, 2] += centre - iris[:2]
    circles = [
        Circle(*(move @ (x, y, 1)), r * radius / iris.r) for x, y, r in dilated.geometry.ring()
    ]
    image = cv2.warpAffine(rgb(dilated.image), move, FRAME, flags=cv2.INTER_CUBIC).astype(float)

    y, x = np.mgrid[: FRAME[1], : FRAME[0]]
    from_centre = np.hypot(x - centre[0], y - centre[1])[..., None] / radius
    if eye.image.ndim == 2:
        image *= 1 + (TINTS[rng_for(eye.id).integers(3)] - 1) * np.clip(8 - 8 * from_centre, 0, 1)
    image *= rng.uniform(0.8, 1.2) + rng.uniform(-0.2, 0.2) * (x[..., None] - centre[0]) / radius
    lamps, pupil = np.zeros(x.shape), circles[0]
    spot = np.rint(pupil[:2] + rng.uniform(-0.35, 0.35, 2) * pupil.r).astype(int)
    cv2.circle(lamps, spot, round(pupil.r * rng.uniform(0.25, 0.55)), 1, rng.choice([-1, 9]))
    spot = np.rint(centre + rng.uniform(-0.55, 0.55, 2) * radius).astype(int)
    cv2.ellipse(lamps, spot, rng.integers(8, 36, 2), rng.uniform(0, 180), 0, 360, 1, -1)
    image += 300 * cv2.GaussianBlur(lamps, (0, 0), 3)[..., None]
    field = rng.choice([1.0, rng.uniform(1.02, 1.1), rng.uniform(1.1, 1.3)])
    image = image.clip(0, 255) * np.clip((field - from_centre) / rng.uniform(0.005, 0.04), 0, 1)
    return (image + rng.normal(1, 2, image.shape)).clip(0, 255).astype(np.uint8), circles


def captures(tables, same):
    for eye in photographs(tables):
        for number in range(CAPTURES):
            image, (pupil, iris) = recaptured(eye, rng_for(eye.id, number))
            yield replace(
                eye,
                id=f"{eye.id}-{number}",
                picture=Picture(image),
                geometry=Geometry(),
                population="close-ups",
                subject=same.get(eye.id, eye.id),
                eye="L",
                session=eye.id,
                extra={"true_circles": [*map(float, (*pupil, *iris))]},
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--same", action="append", default=[], help="Two photographs of one eye.")
    given = parser.parse_args()

    class CloseUps(DatasetStep):
        use = "close-ups"

        def build(self, folder):
            same = dict(pair.split("=") for pair in given.same)
            return replace(self.store(folder, captures(given.tables, same)), real=True)

    print(CloseUps().run(given.out).text)
