"""Rows that show the same photograph."""

from typing import ClassVar

from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.measure import Link, Measure, Survey
from eyeset.datasets.people import columns


class Copies(Measure):
    columns: ClassVar = {"copies": "Other rows that show the same photograph."}
    needs = "images"
    contents = ("eyes", "masks", "strips")

    def compare(self, survey: Survey) -> None:
        rows = list(columns(survey.dataset.table, "id", "parent", "image_sha256"))
        first: dict[str, int] = {}
        for row, (name, parent, digest) in enumerate(rows):
            survey.rows[row]["copies"] = 0
            other = first.setdefault(digest, row)
            if (parent or name) != (rows[other][1] or rows[other][0]):
                for a, b in ((row, other), (other, row)):
                    survey.rows[a]["copies"] += 1
                    survey.links.append(Link(a, b, "a copy of"))
                    survey.evidence["copies", a].append(Evidence("exact copy", rows[b][0]))
