"""Worker processes. Commands run on their own here, since a process with torch never forks."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.building import contents
from tests.steps.mishaps import UNLUCKY, processes_in, rows_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems use threads")


def started(*arguments):
    path = os.pathsep.join(
        [str(Path(__file__).parents[2]), *filter(None, [os.getenv("PYTHONPATH")])]
    )
    return subprocess.Popen(
        ["eyeset", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    )


@pytest.fixture
def mishap(infrared, log, tmp_path):
    options = "--log", log, "--out", tmp_path / "out", "--workers", 3
    return lambda kind: started(
        "tests.steps.mishaps.Mishap", infrared.path, *options, "--kind", kind
    )


def wait_until(condition):
    deadline = time.monotonic() + 50
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_rows_come_back_in_order_from_several_processes(mishap, infrared, log, tmp_path):
    command = mishap("none")
    assert (command.communicate()[1], command.returncode) == ("", 0)
    assert len(processes_in(log) - {command.pid}) == 3
    assert rows_of(tmp_path / "out") == rows_of(infrared.path)


@pytest.mark.parametrize(
    ("kind", "message"), [("death", "A worker process died"), ("error", f"{UNLUCKY} is unlucky")]
)
def test_a_failure_is_named_and_leaves_nothing(mishap, log, tmp_path, kind, message):
    command = mishap(kind)
    [line] = command.communicate()[1].splitlines()
    assert (command.returncode, message in line) == (2, True)
    assert not [*tmp_path.iterdir()]
    assert not any(map(is_running, processes_in(log)))


def test_ctrl_c_stops_a_busy_worker(mishap, log, tmp_path):
    command = mishap("hang")
    wait_until((log / "hanging").exists)
    os.killpg(command.pid, signal.SIGINT)
    said = command.communicate(timeout=30)[1]
    assert (command.returncode, said.strip().count("\n")) == (130, 0)
    assert not [*tmp_path.iterdir()]
    assert not any(map(is_running, processes_in(log)))


def test_workers_end_with_a_killed_command(mishap, log):
    command = mishap("hang")
    wait_until((log / "hanging").exists)
    command.kill()
    command.communicate(timeout=30)
    wait_until(lambda: not any(map(is_running, processes_in(log))))
    assert mishap("none").wait() == 0


def test_workers_do_not_share_a_place_in_an_archive(archive, tmp_path):
    hasty = "from eyeset.steps import parallel; parallel._ALONE_SECONDS = 0"
    program = f"{hasty}; from eyeset.cli.main import main; raise SystemExit(main())"
    for workers in ("1", "4"):
        options = "--out", tmp_path / workers, "--workers", workers
        subprocess.run([sys.executable, "-c", program, "ingest", archive, *options], check=True)
    assert contents(tmp_path / "4") == contents(tmp_path / "1")
