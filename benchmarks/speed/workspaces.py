"""A workspace in which one dataset has been built and released."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.speed.bench import Bench
from benchmarks.speed.inputs import FEWEST, SMALL, Eyes
from benchmarks.speed.process import Process, Run
from eyeset.datasets.manifest import Manifest, file_digest, write_json

NAME, VERSION = "eyes", "1.0.0"
RELEASE = f"{NAME}@{VERSION}"


class Workspace(NamedTuple):
    path: Path
    release: Run


def with_dataset(bench: Bench, dataset: Path, eyes: Eyes) -> Path:
    """A workspace that takes `dataset` for the output of its one entry."""
    home = bench.folder(lasting=True)
    path = home / "workspace"
    bench.run("eyeset", "init", path)
    entry = json.dumps({"use": "render", **eyes.recipe})
    (path / "params.yaml").write_text(f"source:\n  {NAME}: {entry}\n")
    shutil.copytree(dataset, path / "datasets" / NAME, copy_function=os.link)
    return path


def released(bench: Bench, eyes: Eyes) -> Workspace:
    path = with_dataset(bench, bench.inputs.dataset(eyes), eyes)
    _pass_audit(bench, path)
    for command in (
        ("dvc", "remote", "add", "--default", "storage", path.with_name("remote")),
        ("eyeset", "stage", "plan"),
        ("dvc", "commit", "--force"),
        ("git", "add", "--all"),
        ("git", "commit", "--message", "Build"),
    ):
        bench.run(*command, inside=path)
    os.sync()
    return Workspace(path, bench.run("eyeset", "release", NAME, VERSION, inside=path))


@contextmanager
def serving(bench: Bench, workspace: Path) -> Iterator[tuple[Process, httpx.Client]]:
    with bench.start("eyeset", "serve", "--port", "0", "--json", inside=workspace) as server:
        url = json.loads(server.next_line())["url"]
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            yield server, client


def _pass_audit(bench: Bench, workspace: Path) -> None:
    """These rows repeat a few renders and would fail, so another dataset's report stands in."""
    report = shutil.copytree(bench.shared(_some_report), workspace / "curation/reports" / NAME)
    verdict = {"dataset": Manifest.read(workspace / "datasets" / NAME).digest}
    for path in (report / "verdict.json", report / "report.json"):
        write_json(path, json.loads(path.read_bytes()) | verdict)
    manifest = Manifest.read(report)
    files = {name: file_digest(report / name) for name in manifest.files}
    manifest.model_copy(update={"files": files}).write(report)


def _some_report(bench: Bench) -> Path:
    out = bench.folder(lasting=True) / "report"
    bench.run("eyeset", "audit", bench.inputs.dataset(SMALL * FEWEST), "--out", out)
    return out
