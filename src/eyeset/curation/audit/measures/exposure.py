"""How the eye is lit."""

from typing import Any, ClassVar

from eyeset.curation.audit.greys import histogram, quantile, relate_to_sensor
from eyeset.curation.audit.measure import Measure, Survey
from eyeset.curation.audit.view import View

_WHITE = 245


class Exposure(Measure):
    columns: ClassVar = {
        "brightness": "Median grey of the eye and its surroundings.",
        "brightness_ratio": "Brightness over the median of the same sensor's rows.",
        "tonal_range": "Grey levels from the darkest 1% of the eye to the brightest 1%.",
        "glare": "Per cent of the iris and pupil that is burnt out to white.",
    }
    needs = "images, with an iris for glare, and five rows of a sensor for a ratio"

    def take(self, view: View) -> dict[str, Any]:
        counts = histogram(view.close.grey)
        darkest, middle, brightest = (quantile(counts, q) or 0 for q in (0.01, 0.5, 0.99))
        taken: dict[str, Any] = {"brightness": middle, "tonal_range": brightest - darkest}
        if (iris := view.visible_disc()) is not None and iris.any():
            counts = histogram(view.close.grey, iris)
            taken["glare"] = 100 * counts[_WHITE:].sum() / counts.sum()
        return taken

    def compare(self, survey: Survey) -> None:
        relate_to_sensor(survey, "brightness")
