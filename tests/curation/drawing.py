"""Label maps with known answers."""

import cv2
import numpy as np

from eyeset.eye.regions import IRIS, PUPIL, SCLERA


def spot(mask, x, y, radius, label):
    return cv2.circle(mask.copy(), (x, y), radius, label, cv2.FILLED)


def eye_mask(opening=50):
    """An eye at (160, 120), with an iris of radius 45 and a pupil of radius 16."""
    lids = np.zeros((240, 320), np.uint8)
    cv2.ellipse(lids, (160, 120), (110, opening), 0, 0, 360, SCLERA, cv2.FILLED)
    return spot(spot(lids, 160, 120, 45, IRIS), 160, 120, 16, PUPIL) * lids


def only(mask, *labels):
    return np.where(np.isin(mask, labels), mask, 0).astype(np.uint8)
