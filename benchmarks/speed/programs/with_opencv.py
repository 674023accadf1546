"""The papers' methods as one would write them with NumPy and OpenCV."""

import cv2
import numpy as np

_SCLERA, _IRIS, _PUPIL = range(1, 4)
_COLOURS = [(0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)]


def dilation(path, ratios):
    images, masks, circles = np.load(path).values()
    return lambda: map(_remapped, images, masks, circles.tolist(), ratios)


def _remapped(image, mask, circles, ratio):
    """It takes every edge for a circle, and drags lids, lashes and glints along."""
    (px, py, old), (ix, iy, radius) = circles
    new = ratio * radius
    top, left = max(int(iy - radius), 0), max(int(ix - radius), 0)
    bottom, right = (
        min(int(centre + radius) + 1, side)
        for centre, side in zip((iy, ix), mask.shape, strict=True)
    )
    x = np.arange(left, right, dtype=np.float32) - px
    y = np.arange(top, bottom, dtype=np.float32)[:, None] - py
    dx, dy, dr = ix - px, iy - py, radius - new
    a, b = dr * dr - dx * dx - dy * dy, new * dr + x * dx + y * dy
    depth = np.clip((np.sqrt(np.abs(b * b + a * (x * x + y * y - new * new))) - b) / a, 0, 1)
    scale = (old + depth * (radius - old)) / (new + depth * dr)
    cx, cy = depth * dx, depth * dy
    maps = px + cx + scale * (x - cx), py + cy + scale * (y - cy)
    new_image, new_mask = image.copy(), mask.copy()
    new_image[top:bottom, left:right] = cv2.remap(image, *maps, cv2.INTER_LINEAR)
    new_mask[top:bottom, left:right] = cv2.remap(mask, *maps, cv2.INTER_NEAREST)
    return new_image, new_mask


def repair(path):
    masks = np.load(path)["masks"]
    values = _COLOURS if masks.ndim == 4 else range(4)
    return lambda: ((_repaired(mask, values),) for mask in masks)


def _repaired(mask, values):
    """Golob et al.'s steps, with their least areas scaled from 3000x1700 to the frame."""

    def contours(label):
        region = cv2.inRange(mask, values[label], values[label])
        found, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return sorted(found, key=cv2.contourArea, reverse=True)

    def span(contour):
        _, top, _, height = cv2.boundingRect(contour)
        return top, top + height - 1

    scale = mask.shape[0] * mask.shape[1] / (3000 * 1700)
    mended, scleras = np.zeros(mask.shape, np.uint8), contours(_SCLERA)
    if not scleras or cv2.contourArea(scleras[0]) <= 5000 * scale:
        return mask
    top, bottom = span(scleras[0])
    for contour in scleras:
        first, last = span(contour)
        if first <= bottom and last >= top:
            cv2.drawContours(mended, [cv2.convexHull(contour)], -1, values[_SCLERA], cv2.FILLED)
    for label in (_IRIS, _PUPIL):
        for contour in contours(label)[:1]:
            if top <= sum(span(contour)) / 2 <= bottom and cv2.contourArea(contour) > 2500 * scale:
                shape = cv2.convexHull(contour) if label == _IRIS else contour
                cv2.drawContours(mended, [shape], -1, values[label], cv2.FILLED)
    return mended
