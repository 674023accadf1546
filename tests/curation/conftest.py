import itertools
import json
from types import SimpleNamespace

import pandas as pd
import pytest

from eyeset.curation.audit import Audit
from tests.building import dataset_of


@pytest.fixture(scope="session")
def eyes(infrared):
    """The rendered people as a list: eight rows a subject, four an eye."""
    return [sample.packed() for sample in infrared]


@pytest.fixture
def fresh(tmp_path):
    """Gives a new path each time."""
    numbers = itertools.count()
    return lambda suffix="": tmp_path / f"{next(numbers)}{suffix}"


@pytest.fixture
def stored(fresh):
    return lambda samples: dataset_of(samples, fresh())


@pytest.fixture
def written(fresh):
    def write(text, encoding="utf-8"):
        path = fresh(".txt")
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def audit(stored, fresh, written):
    """Audit samples or a dataset, under the default suite or under lists of expectations."""

    def run(rows, *suites, **options):
        dataset, out = stored(rows) if isinstance(rows, list) else rows, fresh()
        files = [written(json.dumps({"name": "mine", "expectations": suite})) for suite in suites]
        outcome = Audit(dataset=dataset.path, suite=files, **options).run(out)
        findings = pd.read_parquet(out / "findings.parquet")
        return SimpleNamespace(
            dataset=dataset,
            out=out,
            passed=outcome.passed,
            text=outcome.text,
            findings=findings,
            of=lambda check: findings[findings.check == check],
            ids=lambda check: set(findings[findings.check == check].id.dropna()),
            checks={entry["check"]: entry for entry in outcome.facts()["checks"]},
            html=(out / "report.html").read_text("utf-8"),
        )

    return run
