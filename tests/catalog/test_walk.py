"""docs/sharing.md, run as it is written."""

import re
import subprocess
from pathlib import Path

import httpx

import eyeset

PAGE = (Path(__file__).parents[2] / "docs/sharing.md").read_text()


def test_one_team_releases_and_another_pulls_and_serves(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SHARED", str(tmp_path / "shared drive"))
    *commands, serving = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    done = subprocess.run(["bash", "-ec", "".join(commands)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    built = eyeset.open("lab/datasets/eyes")
    assert eyeset.open("partner/eyes").manifest == built.manifest
    assert eyeset.open("partner/held-out").table.equals(built.in_splits("test").table)

    [code] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code)
    assert capsys.readouterr().out == code.rpartition("# ")[2]

    command = ["bash", "-c", "exec " + serving.replace("8000", "0")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            image = httpx.get(f"{url}api/datasets/eyes/rows/3/image", timeout=60, trust_env=False)
        finally:
            server.terminate()
    assert image.content == built[3].picture.data
