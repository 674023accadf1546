"""Running cases, and keeping each one's facts as soon as it has them."""

import json
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.case import Case, CaseError, Facts


def saved(path: Path) -> dict[str, Facts]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def run_cases(cases: Sequence[Case], bench: Bench, path: Path) -> list[str]:
    """Update the results at `path`. Returns the names of the cases that failed."""
    failed = []
    for number, case in enumerate(cases, 1):
        start = time.perf_counter()
        try:
            facts = case.measure(bench)
        except Exception as error:
            facts = {"error": str(error) if type(error) is CaseError else traceback.format_exc()}
            failed.append(case.name)
        bench.tidy()
        took = round(time.perf_counter() - start, 1)
        new = path.with_suffix(".new")
        new.write_text(json.dumps(saved(path) | {case.name: facts | {"took": took}}, indent=1))
        new.replace(path)
        outcome = f" FAILED\n{facts['error']}" if "error" in facts else ""
        print(f"[{number}/{len(cases)}] {case.name}: {took} s{outcome}", file=sys.stderr)
    return failed
