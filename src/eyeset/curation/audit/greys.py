"""Statistics of 8-bit greys, from their histogram, and of a measure across one sensor's rows."""

from collections import defaultdict

import cv2
import numpy as np

from eyeset.curation.audit.measure import Survey

_FEWEST_PIXELS, _FEWEST_ROWS = 8, 5


def histogram(greys: np.ndarray, where: np.ndarray | None = None) -> np.ndarray:
    chosen = None if where is None else where.view(np.uint8)
    return cv2.calcHist([greys], [0], chosen, [256], [0, 256]).ravel()


def quantile(counts: np.ndarray, share: float = 0.5) -> int | None:
    """None if there are too few pixels to say."""
    below = counts.cumsum()
    return int(below.searchsorted(share * below[-1])) if below[-1] >= _FEWEST_PIXELS else None


def relate_to_sensor(survey: Survey, column: str, least: float = 0) -> None:
    """Fill `<column>_ratio`: each value over the median of its sensor's rows.

    A median of `least` or less is mere noise, and no row can fall short of it.
    """
    kinds = list(zip(survey.dataset.column("sensor"), survey.dataset.column("origin"), strict=True))
    values, groups = survey.column(column), defaultdict(list)
    for position in survey.having(column).tolist():
        sensor, origin = kinds[position]
        groups[sensor, origin == "generated"].append(position)
    for rows in groups.values():
        usual = np.median(values[rows])
        if usual > least and len(rows) >= _FEWEST_ROWS:
            survey.column(f"{column}_ratio")[rows] = values[rows] / usual
