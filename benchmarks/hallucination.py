"""The patch dictionary's speed on one thread, with our OMP and with scikit-learn's.

Run: python benchmarks/hallucination.py
"""

import time
import warnings
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import orthogonal_mp_gram
from threadpoolctl import threadpool_limits

from eyeset.eye.strip import Strip, strip_of
from eyeset.generators.render.step import Render
from eyeset.generators.sensor import omp
from eyeset.generators.sensor.dictionary import Dictionary
from eyeset.generators.sensor.method import Textures


def by_scikit_learn(gram, products, atoms):
    return orthogonal_mp_gram(gram, products.T, n_nonzero_coefs=atoms).T


def timed(work, runs):
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        made = work()
        seconds.append(time.process_time() - start)
    return made, min(seconds)


def main():
    render = Render(subjects=32, sensors=("nir-a", "nir-d"), width=320, height=240, seed=7)
    strips = Strip.stack(strip_of(render.make(n), 30, 180) for n in range(render.size()))
    gallery, enrolled, probes = (Textures.of(strips.take(slice(n, None, 4))) for n in (0, 1, 3))
    weights = Dictionary(patch=17, stride=4, atoms=5).fit(enrolled, gallery)

    own, ours = timed(lambda: Dictionary.carry(weights, probes), runs=6)
    with patch.object(omp, "omp", by_scikit_learn):
        other, theirs = timed(lambda: Dictionary.carry(weights, probes), runs=2)
    assert np.isclose(own, other, atol=0.02).mean() > 0.99
    count = len(own)
    print(f"{count} probes, {len(gallery.values)} pairs, 30x180 strips, 17x17 patches, stride 4")
    print(f"{count / ours:,.0f} and {count / theirs:,.0f} probes a second: {theirs / ours:.0f}x")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Orthogonal matching pursuit ended")  # on masked patches
    with threadpool_limits(1):
        main()
