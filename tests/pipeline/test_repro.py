"""A tiny `dvc repro`, from a wheel installed outside the checkout. The tests run in order."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import eyeset
from tests.building import contents

CHECKOUT = Path(__file__).parents[2]

TINY = {
    "source.infrared": {"subjects": 5, "width": 192, "height": 144},
    "source.colour-exact": {"subjects": 4, "captures": 2, "width": 192, "height": 144},
    "source.two-sensors": {"subjects": 5, "width": 192, "height": 144},
    "fit.cross-sensor": {"method": "filter"},
    "source.sampled-masks": {"count": 6},
    "fit.pix2pix": {"size": 32, "width": 2, "steps": 2},
    "generate.synthetic": {"min_agreement": 0},
    "train.colour-unet": {"size": 64, "width": 2, "steps": 2},
    "train.infrared-unet": {"size": 64, "width": 2, "steps": 2},
}


class Workspace:
    def __init__(self, folder):
        self.site, self.root = folder / "site", folder / "work space"
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
        subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
        install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target"]
        subprocess.run(
            [*install, self.site, *folder.glob("*.whl")], check=True, capture_output=True
        )
        self.root.mkdir()

    def run(self, *command, succeeds=True):
        environment = {**os.environ, "PYTHONPATH": str(self.site)}
        done = subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        )
        output = done.stdout + done.stderr
        assert (done.returncode == 0) == succeeds and "Traceback" not in output, output
        return output

    def repro(self, *options):
        """The stages that ran, `plan` aside."""
        return set(re.findall(r"Running stage '(.+)':", self.run("dvc", "repro", *options))) - {
            "plan"
        }

    def stale(self):
        return json.loads(self.run("eyeset", "status", "--json"))["stale"]

    def set(self, changes):
        params = YAML().load(self.root / "params.yaml")
        for place, values in changes.items():
            verb, name = place.split(".")
            params[verb][name].update(values)
        YAML().dump(params, self.root / "params.yaml")


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("installed"))
    made.run("eyeset", "init", ".")
    made.set(TINY)
    assert set(made.stale()) == made.repro()
    return made


def test_all_four_kinds_of_dataset_are_built_and_audited(workspace):
    def opened(name):
        verdict = workspace.root / "curation/reports" / name / "verdict.json"
        assert json.loads(verdict.read_text())["passed"]
        return eyeset.open(workspace.root / "datasets" / name).index

    assert "repaired" in set(opened("colour-clean").repair_status)
    assert set(opened("colour-dilated").origin) == {"rendered", "augmented"}
    assert set(opened("synthetic").origin) == {"generated"}
    assert set(opened("probes").origin) == {"hallucinated"}


def test_a_second_run_does_nothing(workspace):
    assert workspace.stale() == {}
    assert workspace.repro() == set()


def test_metrics_and_plots_show(workspace):
    metrics = workspace.run("dvc", "metrics", "show")
    assert all(word in metrics for word in ("iou.iris", "miou", "untouched_eer", "rendered"))
    workspace.run("dvc", "plots", "show")
    page = (workspace.root / "dvc_plots/index.html").read_text()
    assert all(name in page for name in ("curve.csv", "by-dilation.csv", "det.csv"))
    assert not re.search(r'src="https?:', page), "no page loads from another host"


def test_git_tracks_no_picture_or_weight(workspace):
    workspace.run("git", "add", "--all")
    workspace.run("git", "commit", "--message", "Build")
    tracked = [Path(name) for name in workspace.run("git", "ls-files").splitlines()]
    assert {path.suffix for path in tracked} <= {
        "",
        ".md",
        ".json",
        ".yaml",
        ".lock",
        ".csv",
        ".html",
    }
    assert [path.name for path in tracked if path.parts[0] == "datasets"] == ["README.md"]


def test_one_parameter_reruns_only_what_depends_on_it(workspace):
    output = workspace.run("dvc", "exp", "run", "-S", "derive.colour-dilated.copies=1")
    assert set(re.findall(r"Running stage '(.+)':", output)) == {
        "plan",
        "derive@colour-dilated",
        "audit-derive@colour-dilated",
        "train@colour-unet",
        "evaluate@colour-scores",
    }


def test_one_steps_code_reruns_only_that_step(workspace):
    with (workspace.site / "eyeset/curation/golob.py").open("a") as module:
        module.write("\nUNUSED = 1\n")
    stale = workspace.stale()
    assert "code" in stale["derive@colour-clean"][0] and "fit@pix2pix" not in stale
    assert workspace.repro() == {"derive@colour-clean"}


def test_a_stage_that_fails_leaves_its_earlier_output_whole(workspace):
    before = contents(workspace.root / "generators")
    workspace.set({"fit.cross-sensor": {"probe": "nir-x"}})
    assert "has no sensor `nir-x`" in workspace.run("dvc", "repro", succeeds=False)
    assert contents(workspace.root / "generators") == before
    workspace.set({"fit.cross-sensor": {"probe": "nir-c"}})


def test_a_failed_audit_names_rows_and_stops_every_consumer(workspace):
    path = workspace.root / "curation/suites/colour-dilated.json"
    suite = json.loads(path.read_text())
    only_left = {"column": "eye", "value_set": ["L"]}
    suite["expectations"].append({"type": "expect_column_values_to_be_in_set", "kwargs": only_left})
    path.write_text(json.dumps(suite))
    workspace.set({"train.colour-unet": {"steps": 3}})
    before = contents(workspace.root / "training")

    dilated = eyeset.open(workspace.root / "datasets/colour-dilated")
    assert dilated.where("eye = 'R'")[0].id in workspace.run("dvc", "repro", succeeds=False)
    forced = workspace.run("dvc", "repro", "--single-item", "train@colour-unet", succeeds=False)
    assert "failed its audit" in forced
    assert contents(workspace.root / "training") == before


def test_a_comparison_is_a_stage_too(workspace):
    sizes = "size: 64, width: 2, steps: 2, seeds: 2"
    with (workspace.root / "params.yaml").open("a") as params:
        params.write(f"compare:\n  helps: {{from: infrared, with: infrared-enlarged, {sizes}}}\n")
    assert workspace.repro("compare@helps") == {"compare@helps"}
    scores = json.loads((workspace.root / "training/helps/metrics.json").read_text())["unet"]
    assert list(scores) == ["infrared", "infrared-enlarged"]
