"""Time the kernels on one thread, each beside the plain way to do the same, on rendered eyes.

Run: python benchmarks/kernels.py
"""

import timeit

import cv2
import numpy as np
from sklearn.linear_model import orthogonal_mp_gram
from threadpoolctl import threadpool_limits

from eyeset import dilate
from eyeset.eye.code import COLUMNS, ROWS, encode
from eyeset.eye.geometry import fit_geometry, ring_depth
from eyeset.eye.hamming import distances, pack
from eyeset.eye.strip import strip_of
from eyeset.generators.render.step import Render
from eyeset.generators.sensor import omp as pursuit
from eyeset.generators.sensor.dictionary import CoupledDictionary, hallucinate


def seconds(work, number=1):
    work()
    return min(timeit.repeat(work, number=number, repeat=5)) / number


def remapped(sample, ratio):
    """Dilation by NumPy maps over the iris box. It drags the lids along."""
    pupil, iris = sample.geometry.ring()
    new = pupil._replace(r=ratio * iris.r)
    top, left = (max(int(centre - iris.r), 0) for centre in (iris.y, iris.x))
    box = np.s_[top : int(iris.y + iris.r) + 1, left : int(iris.x + iris.r) + 1]
    y, x = (axis.astype(np.float32) for axis in np.ogrid[box])
    depth = np.clip(ring_depth(x, y, new, iris), 0, 1)
    scale = (pupil.r + depth * (iris.r - pupil.r)) / (new.r + depth * (iris.r - new.r))
    cx, cy = pupil.x + depth * (iris.x - pupil.x), pupil.y + depth * (iris.y - pupil.y)
    maps = cx + scale * (x - cx), cy + scale * (y - cy)
    image, mask = sample.image.copy(), sample.mask.copy()
    image[box] = cv2.remap(sample.image, *maps, cv2.INTER_LINEAR)
    mask[box] = cv2.remap(sample.mask, *maps, cv2.INTER_NEAREST)
    return image, mask


def numpy_distances(probes, gallery):
    (bits, valid), least = gallery.view(np.uint64).transpose(1, 0, 2), []
    for probe in probes:
        scores = []
        for shift in range(-8, 9):
            own_bits, own_valid = np.roll(probe, 5 * shift, axis=-1).view(np.uint64)
            both = valid & own_valid
            differing = np.bitwise_count((bits ^ own_bits) & both).sum(1)
            scores.append(differing / np.bitwise_count(both).sum(1))
        least.append(np.min(scores, axis=0))
    return np.array(least)


def with_scikit_learn(work):
    ours = pursuit.omp
    pursuit.omp = lambda gram, products, atoms: (
        orthogonal_mp_gram(gram, products.T, n_nonzero_coefs=atoms).T
    )
    try:
        return work()
    finally:
        pursuit.omp = ours


def report(name, ours, peer=None, theirs=None):
    beside = f"  {peer} {1000 * theirs:.4g} ms, {theirs / ours:.1f}x" if peer else ""
    print(f"{name:42}{1000 * ours:9.4g} ms{beside}")


def main():
    render = Render(subjects=32, seed=7)
    eyes = [render.make(number) for number in range(render.size())]
    eye = eyes[0]
    report("render, 640x480 grey, with its PNG", seconds(lambda: render.make(0), 3))
    report("circles from a mask", seconds(lambda: fit_geometry(eye.mask), 50))

    for width, height in ((320, 280), (640, 480), (3000, 1700)):
        sized = Render(width=width, height=height, seed=7).make(0)
        assert (dilate(sized, 0.6).mask == remapped(sized, 0.6)[1]).mean() > 0.98
        ours, theirs = (seconds(lambda f=f, s=sized: f(s, 0.6), 20) for f in (dilate, remapped))
        report(f"dilation, {width}x{height}", ours, "NumPy maps and cv2.remap", theirs)

    report("unwrap and encode", seconds(lambda: encode(strip_of(eye, ROWS, COLUMNS)), 20))
    codes = np.array([pack(encode(strip_of(each, ROWS, COLUMNS))) for each in eyes])
    assert np.allclose(distances(codes, codes), numpy_distances(codes, codes))
    ours, theirs = (seconds(lambda f=f: f(codes, codes)) for f in (distances, numpy_distances))
    report(f"masked Hamming, {len(codes) ** 2:,} pairs, 17 shifts", ours, "NumPy", theirs)

    strips = np.stack([strip_of(each, 30, 180).patched() for each in eyes])
    dictionary, probes = CoupledDictionary(strips[0::4], strips[1::4]), strips[3::4]

    def carry():
        return hallucinate(probes, dictionary, 17, 4, 5)

    assert np.isclose(carry(), with_scikit_learn(carry), atol=0.5).mean() > 0.99
    theirs = seconds(lambda: with_scikit_learn(carry))
    report(f"hallucination, {len(probes)} probes", seconds(carry), "scikit-learn's OMP", theirs)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
