"""The encoder and matcher of open-iris on given geometry, to be run in its own Python.

Run: PYTHON benchmarks/open_iris_peer.py EYES.npz SCORES.npz
"""

import sys
import time

import cv2
import iris
import numpy as np
from iris.nodes.iris_response_refinement.fragile_bits_refinement import FragileBitRefinement

DEFAULTS = {
    node["name"]: node["algorithm"]["params"]
    for node in iris.IRISPipeline.load_config(None)["pipeline"]
}


def built(parts):
    return [getattr(iris, part["class_name"].split(".")[-1])(**part["params"]) for part in parts]


def encoder():
    """The default pipeline's nodes from the glint mask on, without its quality gates."""
    glints, normalise = iris.SpecularReflectionDetection(), iris.LinearNormalization()
    bank = DEFAULTS["filter_bank"]
    filters = iris.ConvFilterBank(
        filters=built(bank["filters"]),
        probe_schemas=built(bank["probe_schemas"]),
        maskisduplicated=bank["maskisduplicated"],
    )
    fragile, quantise = (
        FragileBitRefinement(**DEFAULTS["iris_response_refinement"]),
        iris.IrisEncoder(),
    )
    angle = np.linspace(0, 2 * np.pi, 512, endpoint=False)
    around = np.column_stack([np.cos(angle), np.sin(angle)])

    def encode(pixels, is_iris, circles):
        image = iris.IRImage(img_data=pixels, eye_side="left")
        pupil, limbus = (circle[:2] + circle[2] * around for circle in circles)
        outlines = iris.GeometryPolygons(pupil_array=pupil, iris_array=limbus, eyeball_array=limbus)
        noise = iris.NoiseMask(mask=~is_iris | glints(image).mask)
        strip = normalise(image, noise, outlines, iris.EyeOrientation(angle=0.0))
        return quantise(fragile(filters(strip)))

    return encode


def main(source, target):
    cv2.setNumThreads(1)
    eyes, encode, matcher = np.load(source), encoder(), iris.HammingDistanceMatcher()
    inputs = list(zip(eyes["images"], eyes["is_iris"], eyes["circles"], strict=True))
    start = time.process_time()
    codes = [encode(*each) for each in inputs]
    encoded = time.process_time()
    scores = [matcher.run(codes[probe], codes[enrolled]) for probe, enrolled in eyes["pairs"]]
    np.savez(
        target,
        scores=scores,
        an_encode=(encoded - start) / len(codes),
        a_pair=(time.process_time() - encoded) / len(scores),
        shifts=2 * matcher.params.rotation_shift + 1,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
