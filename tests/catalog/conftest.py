import csv
import subprocess
from contextlib import chdir

import pytest

from eyeset.catalog.release import release
from eyeset.generators.render.step import Render
from eyeset.pipeline.workspace import create
from tests.building import LICENCE
from tests.catalog.lab import Lab
from tests.catalog.steps import Learn, Score

NAMES = ("alice", "bashir", "chen", "dagny")
MARKUP = "<img src=x onerror=document.title='ran'>"

PARAMS = f"""
source:
  eyes: {{use: render, subjects: 10, captures: 2, width: 128, height: 96}}
ingest:
  people: {{path: raw/people, licence: "{LICENCE} {MARKUP}", population: clinic}}
derive:
  marked: {{use: spoil, from: eyes, share: 0.5}}
  opaque: {{use: pseudonymize, from: people}}
fit:
  shade: {{use: tests.catalog.steps.FitShade, from: eyes}}
generate:
  painted: {{use: tests.catalog.steps.Paint, from: opaque, model: shade}}
"""


def photograph_people(folder):
    """Rendered eyes, filed as a clinic might file real ones."""
    for kind in ("images", "masks"):
        (folder / kind).mkdir(parents=True)
    render = Render(seed=5, subjects=len(NAMES), captures=1, width=128, height=96)
    rows = [("file_name", "subject", "eye", "session", "note")]
    for number in range(render.size()):
        name, side = NAMES[number // 2], "LR"[number % 2]
        file = f"{name} #{side}&.png"
        eye = render.make(number)
        (folder / "images" / file).write_bytes(eye.picture.data)
        (folder / "masks" / file).write_bytes(eye.labels.data)
        rows.append((file, name, side, MARKUP * (number % 2) or "first", f"{name} {MARKUP}"))
    with (folder / "metadata.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """Read it only. It has released eyes@1.0.0, marked@1.0.0 and 1.1.0, and opaque@1.0.0."""
    lab = Lab(tmp_path_factory.mktemp("lab"))
    create(lab.root)
    (lab.root / "params.yaml").write_text(PARAMS)
    photograph_people(lab.root / "raw/people")
    lab.use_remote(url=lab.store)
    lab.build("eyes", "people", "marked", "opaque", "shade", "painted")
    with chdir(lab.root):
        for name in ("eyes", "marked", "opaque"):
            release(name, "1.0.0", confirm_real=True)
        lab.set("derive.marked", share=1.0)
        lab.build("marked")
        release("marked", "1.1.0")
        Learn(dataset="datasets/marked").run(lab.root / "training/model")
        Score(model="training/model").run(lab.root / "training/scores")
    lab.commit()
    subprocess.run(["git", "clone", "--quiet", "--bare", lab.root, lab.bare], check=True)
    return lab


@pytest.fixture
def lab(original, tmp_path, monkeypatch):
    """A copy to change, as the current folder."""
    copy = original.copy(tmp_path / "lab")
    monkeypatch.chdir(copy.root)
    return copy


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test starts as a new user, outside any workspace."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache/eyeset"
