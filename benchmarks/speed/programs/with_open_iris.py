"""open-iris on given geometry: its default nodes from the glint mask on, without quality gates."""

import iris
import numpy as np
from iris.nodes.iris_response_refinement.fragile_bits_refinement import FragileBitRefinement

_COLUMNS = 240  # of eyeset's codes


def codes(path):
    """Each code's bits and validity, by column."""
    encode, eyes = _encoder(), list(np.load(path).values())
    return lambda: (
        [np.concatenate(parts).swapaxes(0, 1) for parts in (code.iris_codes, code.mask_codes)]
        for code in map(encode, *eyes)
    )


def hamming(path, shifts):
    """On eyeset's own codes, so that both sides compare the same bits."""
    matcher = iris.HammingDistanceMatcher(
        rotation_shift=shifts, normalise=False, separate_half_matching=False
    )
    probes, gallery = (list(map(_template, packed)) for packed in np.load(path).values())
    return lambda: [([[matcher.run(probe, other) for other in gallery] for probe in probes],)]


def scores(path, enrolled):
    """Every later eye against the first `enrolled`, by open-iris's own codes and matcher."""
    made, matcher = list(map(_encoder(), *np.load(path).values())), iris.HammingDistanceMatcher()
    return lambda: (
        ([matcher.run(probe, other) for other in made[:enrolled]],) for probe in made[enrolled:]
    )


def _template(packed):
    planes = np.unpackbits(packed).astype(bool).reshape(2, _COLUMNS, 2, -1).transpose(0, 3, 1, 2)
    bits, valid = np.ascontiguousarray(planes)
    return iris.IrisTemplate(iris_codes=[bits], mask_codes=[valid], iris_code_version="v0.1")


def _encoder():
    def built(parts):
        return [getattr(iris, p["class_name"].split(".")[-1])(**p["params"]) for p in parts]

    defaults = {
        node["name"]: node["algorithm"]["params"]
        for node in iris.IRISPipeline.load_config(None)["pipeline"]
    }
    glints, normalise = iris.SpecularReflectionDetection(), iris.LinearNormalization()
    bank = defaults["filter_bank"]
    filters = iris.ConvFilterBank(
        filters=built(bank["filters"]),
        probe_schemas=built(bank["probe_schemas"]),
        maskisduplicated=bank["maskisduplicated"],
    )
    fragile = FragileBitRefinement(**defaults["iris_response_refinement"])
    quantise = iris.IrisEncoder()
    angle = np.linspace(0, 2 * np.pi, 512, endpoint=False)
    around = np.column_stack([np.cos(angle), np.sin(angle)])

    def encode(pixels, mask, circles):
        image = iris.IRImage(img_data=pixels, eye_side="left")
        pupil, limbus = (circle[:2] + circle[2] * around for circle in circles)
        outlines = iris.GeometryPolygons(pupil_array=pupil, iris_array=limbus, eyeball_array=limbus)
        noise = iris.NoiseMask(mask=(mask != 2) | glints(image).mask)
        strip = normalise(image, noise, outlines, iris.EyeOrientation(angle=0.0))
        return quantise(fragile(filters(strip)))

    return encode
