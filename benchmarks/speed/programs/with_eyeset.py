"""eyeset's side. Each program imports only what it needs, as its whole process is timed too."""

import numpy as np

import eyeset


def _decoded(path):
    return [eye for eye in eyeset.open(path) if eye.image.size and eye.mask.size]


def dilation(path, ratios):
    eyes = _decoded(path)
    return lambda: ((new.image, new.mask) for new in map(eyeset.dilate, eyes, ratios))


def repair(path):
    from eyeset.curation.repair import repair
    from eyeset.eye.regions import REGIONS

    masks = np.load(path)["masks"]
    return lambda: ((repair(mask, REGIONS).mask,) for mask in masks)


def golob(path):
    from eyeset.curation.golob import golob

    masks = np.load(path)["masks"]
    return lambda: ((golob(mask),) for mask in masks)


def render(recipe):
    from eyeset.generators.render.step import Render

    def work():
        step = Render(**recipe | {"seed": next(seeds)})  # new people, of whom nothing is cached
        for number in range(step.size()):
            yield (step.make(number).picture.data.hex(),)

    seeds = iter(range(recipe["seed"], 2**32))
    return work


def codes(path):
    from eyeset.eye.code import COLUMNS, ROWS
    from eyeset.eye.matcher import LogGabor
    from eyeset.eye.strip import strip_of

    eyes = _decoded(path)
    return lambda: (
        np.unpackbits(LogGabor().code(strip_of(eye, ROWS, COLUMNS))).reshape(2, COLUMNS, -1)
        for eye in eyes
    )


def hamming(path, shifts):
    from eyeset.eye.hamming import distances

    probes, gallery = np.load(path).values()
    return lambda: [(distances(probes, gallery, shifts, 1),)]


def hallucination(path, patch, stride, atoms):
    from eyeset.generators.sensor.dictionary import Dictionary
    from eyeset.generators.sensor.method import Textures

    probes, enrolled, gallery = (Textures(each, each != 0) for each in np.load(path).values())
    weights = Dictionary(patch, stride, atoms).fit(enrolled, gallery)
    return lambda: [(Dictionary.carry(weights, probes),)]


def epoch(path):
    from benchmarks.speed.programs.loading import shuffled_epoch

    return shuffled_epoch(eyeset.open(path), lambda eye: (eye.id, eye.image, eye.mask))
