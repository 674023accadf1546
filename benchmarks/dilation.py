"""Time dilation on one thread, beside NumPy maps and cv2.remap, on rendered eyes.

Run: python benchmarks/dilation.py
"""

import time
import timeit
from functools import partial

import cv2
import numpy as np

from eyeset import dilate
from eyeset.eye.geometry import ring_depth
from eyeset.generators.dilation.tissue import Tissue
from eyeset.generators.render.step import Render

EYES = 6


def remapped(sample, ratio):
    """The peer. It takes every edge for a circle, and drags lids, lashes and glints along."""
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


def milliseconds(works, ratio):
    """CPU time: the mean over eyes of the best of five runs."""
    timers = [timeit.Timer(partial(work, ratio), timer=time.process_time) for work in works]
    return np.mean([min(timer.repeat(5, 10)) * 100 for timer in timers])


def main():
    print(f"{'':30}{'peer':>8}{'dilate':>16}{'a further copy':>18}")
    for spectrum, width, height in (
        ("infrared", 320, 280),
        ("infrared", 640, 480),
        ("colour", 640, 480),
        ("infrared", 3000, 1700),
    ):
        render = Render(spectrum=spectrum, width=width, height=height, seed=7)
        eyes = [render.make(n * render.size() // EYES) for n in range(EYES)]
        for ratio in (0.6, 0.25):
            assert (dilate(eyes[0], ratio).mask == remapped(eyes[0], ratio)[1]).mean() > 0.98
            peer = milliseconds([partial(remapped, eye) for eye in eyes], ratio)
            first = milliseconds([partial(dilate, eye) for eye in eyes], ratio)
            further = milliseconds([Tissue(eye).dilated for eye in eyes], ratio)
            print(
                f"{f'{spectrum} {width}x{height} to {ratio}':30}{peer:8.3f}"
                f"{first:10.3f} {peer / first:4.1f}x{further:12.3f} {peer / further:4.1f}x"
            )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
