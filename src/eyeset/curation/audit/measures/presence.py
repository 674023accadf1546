"""Whether an image that nobody has labelled shows an eye at all."""

from typing import ClassVar

import numpy as np

from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.measure import Measure, Survey
from eyeset.curation.audit.view import View
from eyeset.networks.labeller import CONFIDENCE


class Presence(Measure):
    columns: ClassVar = {"eye_found": "1 where a model looked for an eye and found one, else 0."}
    needs = "rows without masks and the shipped model, or rows from `eyeset label`"

    def take(self, view: View) -> dict[str, float]:
        sample = view.sample
        if sample.extra.get(CONFIDENCE) is None:
            return {}
        # A mask or circles that a person gave outweigh the model.
        return {"eye_found": float(bool(sample.labels) or view.iris is not None)}

    def compare(self, survey: Survey) -> None:
        for position in np.flatnonzero(survey.column("eye_found") == 0).tolist():
            survey.evidence["eye_found", position].append(Evidence("the model found no eye"))
