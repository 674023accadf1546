"""Which frames a person's labels would teach a model the most from."""

import numpy as np

from eyeset.eye.picture import grey, resize

_THUMBNAIL = (8, 6)
FEATURES = _THUMBNAIL[0] * _THUMBNAIL[1]


def appearance(image: np.ndarray) -> np.ndarray:
    """A few numbers that are close for frames of one sitting."""
    stride = max(min(image.shape[:2]) // 96, 1)
    return np.log1p(grey(resize(image[::stride, ::stride], _THUMBNAIL)).ravel(), dtype=np.float32)


def most_worth_labelling(confidence: np.ndarray, looks: np.ndarray, count: int) -> list[int]:
    """Positions, best first: each is doubtful, and unlike those before it."""
    chosen: list[int] = []
    novelty = np.full(len(looks), 1e6)
    for _ in range(min(count, len(looks))):
        worth = (1 - confidence) * novelty
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        novelty = np.minimum(novelty, np.linalg.norm(looks - looks[chosen[-1]], axis=1))
    return chosen
