import subprocess
import sys

import pytest

from eyeset.pipeline.registry import listings


def test_help_lists_every_step_and_imports_nothing_heavy():
    code = "import sys; from eyeset.cli.main import main; main(['--help']); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {use for use, listing in listings().items() if not listing.is_fit} <= words
    assert not words & {"numpy", "pydantic", "cv2", "pyarrow"}


@pytest.mark.parametrize("use", listings())
def test_every_step_is_a_documented_command(cli, use):
    result = cli(*["fit"] * listings()[use].is_fit, use.removeprefix("fit-"), "--help")
    assert result.status == 0 and listings()[use].summary[:30] in result.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rendr"], "Did you mean `render`?"),
        (["fit", "pix2px"], "Did you mean `pix2pix`?"),
        (["masks", "--cuont", "3"], "--count"),
        (["masks", "--count", "0"], "--count is '0', but it should be greater than or equal to 1"),
        (["masks", "--count", "many"], "valid integer"),
        (["masks", "--spread", "nan"], "--spread"),
        (["render", "--dilation", "0.6", "0.3"], "lower bound must come first"),
        (["render", "--test", "0.7", "--val", "0.7"], "add up to more than 1"),
        (["dilate", "nowhere"], "nowhere does not exist"),
        (["dilate", "."], "not an eyeset dataset"),
    ],
)
def test_bad_input_gets_a_short_message(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments, "--out", "out", "--json")
    assert result.status == 2 and cause in result.err and cause in result.facts["error"]
    assert len(result.err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_step_that_writes_asks_where(cli):
    assert "--out" in cli("masks").err


def test_info_describes_a_dataset(cli, infrared):
    assert "256x192 grey 8-bit (80)" in cli("info", infrared.path).out
    facts = cli("info", infrared.path, "--json").facts
    assert (facts["rows"], facts["splits"]) == (80, {"test": 16, "train": 56, "val": 8})


def test_a_step_of_another_package_runs_by_its_dotted_name(cli, infrared, tmp_path):
    result = cli("tests.plugin.Mirror", infrared.path, "--out", tmp_path, "--json")
    assert result.facts["origins"] == {"augmented": 56, "rendered": 80}
