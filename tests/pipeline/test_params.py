import json
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from eyeset.datasets.starter import starter_file
from eyeset.pipeline.entries import all_entries, read_sections
from eyeset.pipeline.verbs import DATASET_VERBS, VERBS


@pytest.fixture
def workspace(cli, tmp_path, monkeypatch):
    assert cli("init", tmp_path).status == 0
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "copies: 2",
            "copeis: 2",
            "colour-dilated.copeis is not a parameter of dilate. Did you mean `copies`?",
        ),
        ("copies: 2", "copies: 0", "derive.colour-dilated.copies is 0, but it should be greater"),
        ("copies: 2", "copies: yes", "valid integer"),
        ("copies: 2", "copies: true", "not a switch"),
        ("copies: 2", "ratio: 0.5", "a list like [0.2, 0.7]"),
        ("copies: 2", "dataset: x", "is for the command line"),
        ("use: dilate", "use: dialte", "Did you mean `dilate`?"),
        ("use: dilate", "use: render", "Put it under `source`."),
        ("use: dilate, ", "", "needs `use`"),
        (
            "from: colour-clean, copies",
            "from: colour-claen, copies",
            "Did you mean `colour-clean`?",
        ),
        ("from: colour-clean, copies", "copies", "needs `from`"),
        ("model: pix2pix", "model: colour-unet", "no entry under `fit` named `colour-unet`"),
        ("exports/colour-folder", "raw/mine", "ingest.colour.path: raw/mine does not exist"),
        ("exports/colour-folder", "., masks: [iris=gone]", "gone does not exist"),
        (
            "use: dilate, from: colour-clean, copies: 2",
            "use: split, from: colour, earlier: datasets/infrared",
            "would not wait",
        ),
        ("  probe-scores:", "  # probe-scores:", "match has nothing under it"),
        ("exports/colour-folder", "~/eyes", "write the path in full"),
        ("derive:", "derived:", "Did you mean `derive`?"),
        ("  colour-dilated:", "  my eyes; ls:", "only letters, digits"),
        ("  colour-dilated:", "  infrared:", "same name as source.infrared"),
        ("  colour-dilated:", "  colour-clean:", "duplicate key"),
        ("copies: 2}", "copies: 2", "params.yaml, line"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(cli, workspace, old, new, cause):
    params = workspace / "params.yaml"
    assert old in params.read_text()
    params.write_text(params.read_text().replace(old, new))
    result = cli("stage", "plan")
    assert result.status == 2 and cause in result.err


def test_a_new_dataset_gets_a_suite_and_an_edited_one_is_kept(cli, workspace):
    Path("curation/suites/eyes.json").write_text("edited")
    Path("params.yaml").write_text("source: {eyes: {use: render}, new: {use: masks}}")
    assert "Wrote curation/suites/new.json" in cli("stage", "plan").out
    assert Path("curation/suites/eyes.json").read_text() == "edited"


def test_an_unedited_suite_follows_its_name_to_another_step(cli, workspace):
    assert "Wrote" not in cli("stage", "plan").out
    Path("raw/mine").mkdir(parents=True)
    Path("params.yaml").write_text("ingest: {infrared: {path: raw/mine}}")
    assert "Wrote curation/suites/infrared.json" in cli("stage", "plan").out
    assert "rendered" not in Path("curation/suites/infrared.json").read_text()
    assert "Wrote" not in cli("stage", "plan").out


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("curation/waivers/eyes.csv", {"audit.eyes", "derive.sharp"}),
        ("curation/suites/eyes.json", {"derive.sharp"}),  # DVC itself watches it for the audit
        ("raw/pupils/a.png", {"ingest.eyes"}),
        ("raw/table.csv", {"ingest.eyes"}),
    ],
)
def test_inputs_that_dvc_does_not_list_are_fingerprinted(cli, workspace, edited, stale):
    def planned():
        assert cli("stage", "plan").status == 0
        verbs = json.loads(Path("fingerprints.json").read_text())
        return {
            (f"{verb}.{name}", digest) for verb in verbs for name, digest in verbs[verb].items()
        }

    for folder in ("raw/eyes", "raw/pupils", "curation/waivers"):
        Path(folder).mkdir(parents=True)
    Path("raw/table.csv").touch()
    Path("params.yaml").write_text(
        "ingest: {eyes: {path: raw/eyes, masks: pupil=raw/pupils, metadata: raw/table.csv}}\n"
        "derive: {sharp: {use: select, from: eyes, report: curation/reports/eyes, drop: [blur]}}"
    )
    before = planned()
    Path(edited).write_text("edited")
    assert {stage for stage, _ in planned() - before} == stale


def test_dvc_yaml_has_a_stage_for_every_verb(workspace):
    stages = YAML(typ="safe").load(starter_file("dvc.yaml"))["stages"]
    assert set(stages) == {"plan", *VERBS, *(f"audit-{verb}" for verb in DATASET_VERBS)}


def test_no_rendered_set_is_named_after_a_real_one(workspace):
    names = " ".join(entry.name for entry in all_entries(read_sections())).lower()
    assert "casia" not in names and "mobius" not in names


def test_the_papers_sizes_in_the_docs_are_sound(cli, workspace):
    page = (Path(__file__).parents[2] / "docs/paper-sizes.md").read_text()
    Path("params.yaml").write_text(page.split("```yaml\n")[1].split("```")[0])
    for folder in ("thousand", "thousand-masks", "MOBIUS", "two-sensors"):
        Path("raw", folder).mkdir(parents=True)
    assert cli("stage", "plan").status == 0


def test_init_overwrites_nothing(cli, workspace, tmp_path_factory):
    assert "overwrites nothing" in cli("init", workspace).err
    other = tmp_path_factory.mktemp("project")
    (other / ".gitignore").write_text("mine")
    assert cli("init", other).status == 0
    assert {"mine", "/raw/"} <= set((other / ".gitignore").read_text().splitlines())


def test_status_outside_a_workspace_says_how_to_make_one(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "eyeset init" in cli("status").err
