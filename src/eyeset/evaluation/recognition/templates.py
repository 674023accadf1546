"""What the matchers keep of each iris."""

from collections import Counter

import cv2
import numpy as np

from eyeset.evaluation.recognition.rows import Rows
from eyeset.eye.alignment import standardised
from eyeset.eye.code import COLUMNS, ROWS
from eyeset.eye.matcher import LogGabor
from eyeset.eye.strip import Strip
from eyeset.networks.locating import Located
from eyeset.steps.parallel import parallel_map

SKETCH = (ROWS // 2, COLUMNS // 2)


class Templates:
    """The iris code of each `wanted` row, and if `sketched`, its texture for Fisherfaces."""

    def __init__(
        self, rows: Rows, wanted: np.ndarray, matcher: LogGabor, hough: bool, sketched: bool = False
    ) -> None:
        self.matcher, self.hough = matcher, hough
        self.codes = np.zeros((len(rows), 2, ROWS * COLUMNS // 4), np.uint8)
        self.sketches = np.zeros((len(rows) * sketched, *SKETCH), np.float16)
        self.encoded = np.zeros(len(rows), bool)
        self.dilation: list[float | None] = rows.column("dilation")
        self.failures: dict[int, str] = {}
        self.finders = Counter[str]()

        def work(row: int) -> tuple[Located, np.ndarray | None, np.ndarray | None]:
            found = rows.located(row, hough)
            if not found.strip:
                return found, None, None
            strip = found.strip.resized(ROWS, COLUMNS)
            return (
                found._replace(strip=None),
                matcher.code(strip),
                _sketch(strip) if sketched else None,
            )

        chosen = np.unique(wanted).tolist()
        made = parallel_map(work, chosen, "encoding", portable=True)
        for row, (found, code, sketch) in zip(chosen, made, strict=True):
            if sketch is not None:
                self.sketches[row] = sketch
            if found.failure:
                self.failures[row] = found.failure
            else:
                self.encoded[row], self.codes[row] = True, np.asarray(code)
                self.finders[str(found.finder)] += 1
                self.dilation[row] = found.geometry.dilation or self.dilation[row]

    def distances(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """The log-Gabor matcher's, between rows."""
        return self.matcher.distances(self.codes[probes], self.codes[gallery])


def _sketch(strip: Strip) -> np.ndarray:
    return standardised(cv2.resize(strip.texture(), SKETCH[::-1], interpolation=cv2.INTER_AREA))
