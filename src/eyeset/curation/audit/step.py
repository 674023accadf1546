"""The `audit` step."""

from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from eyeset.curation.audit import verdict
from eyeset.curation.audit.gates import gates
from eyeset.curation.audit.judge import judge
from eyeset.curation.audit.measure import all_measures
from eyeset.curation.audit.page import page
from eyeset.curation.audit.suite import read_suites
from eyeset.curation.audit.survey import measured, survey
from eyeset.curation.audit.waivers import read_waivers, waive
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import write_json
from eyeset.datasets.schema import FINDINGS
from eyeset.steps.step import DatasetPath, Input, Outcome, Step


class Audit(Step):
    """Check a dataset's masks, image quality, copies, identities, leaks and balance.

    Exits with 1 if there are errors. With --out, writes report.html, report.json,
    findings.parquet and measures.parquet.
    """

    use = "audit"
    makes = "report"

    dataset: DatasetPath
    suite: Annotated[tuple[Path, ...], Input()] = Field(
        (),
        description="Great Expectations suite, in place of the default. "
        "Repeat it to lay one suite over another.",
    )
    against: Annotated[Path | None, Input("dataset")] = Field(
        None, description="Another dataset to search for copies and people, and to measure drift."
    )
    waivers: Annotated[Path | None, Input()] = Field(
        None, description="CSV file of accepted findings: id, check, reason."
    )
    locate: bool = Field(
        True, description="Let the shipped model locate the eye in rows that have no mask."
    )
    images: bool = Field(True, description="Show thumbnails of the findings in report.html.")

    def build(self, folder: Path) -> Outcome:
        rules, suite_checks = read_suites(self.suite)
        waivers = read_waivers(self.waivers)
        dataset = Dataset(self.dataset)
        other = None
        if self.against:
            other = Dataset(self.against).holding("--against", dataset.content)

        found = survey(dataset, all_measures(), other, self.locate)
        measures = measured(found)
        checks = [*suite_checks, *gates(found), *judge(rules, found, measures)]
        checks = verdict.gravest_first(waive(checks, waivers))

        outcome = {"dataset": dataset.manifest.digest, "passed": verdict.passed(checks)}
        sizes = {"rows": len(dataset), "rows_located_by_model": found.modelled}
        facts = {**outcome, **sizes, **verdict.as_facts(checks)}
        records = verdict.records(checks)
        table = pa.Table.from_pylist(records, FINDINGS)
        write_json(folder / "verdict.json", outcome)
        write_json(folder / "report.json", {**facts, "findings": records})
        pq.write_table(table, folder / "findings.parquet", compression="zstd")
        pq.write_table(measures, folder / "measures.parquet", compression="zstd")
        (folder / "report.html").write_text(page(checks, found, measures, self.images), "utf-8")
        text = "\n".join([verdict.in_words(checks, len(dataset)), *verdict.model_notes(found)])
        return Outcome(text, facts, passed=facts["passed"])
