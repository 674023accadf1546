"""On a real scheduler with worker processes. test_contracts.py runs every step there too."""

import os
import pickle
import socket
import sys
import threading

import pytest

import eyeset
from eyeset import EyesetError
from eyeset.curation.label import Label
from eyeset.curation.repair import Repair
from eyeset.curation.spoil import Spoil
from eyeset.datasets import shards
from eyeset.datasets.consent import Marks
from eyeset.generators.dilation.step import Dilate
from eyeset.generators.render.step import Render
from eyeset.steps import cluster as clustering
from eyeset.steps import spool
from eyeset.steps.cluster import CLUSTER, on_cluster
from eyeset.steps.withholding import WITHDRAWN
from tests.building import contents
from tests.clusters import local_cluster
from tests.steps.mishaps import UNLUCKY, Mishap, die_once, processes_in, rows_of


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 200_000)
    monkeypatch.setattr(shards, "SHARD_ROWS", 30)


def test_many_shards_have_one_machines_bytes(infrared, cluster, small_shards, tmp_path):
    dilate = Dilate(dataset=infrared.path, copies=2)
    dilate.run(tmp_path / "here")
    with cluster():
        dilate.run(tmp_path / "there")
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    images, masks = (len([*(tmp_path / "there" / c).iterdir()]) for c in ("images", "masks"))
    assert images > masks > 3
    assert {path.name for path in (tmp_path / "there").iterdir()} == {
        path.name for path in (tmp_path / "here").iterdir()
    }


def test_no_pixels_pass_through_the_client(cluster, tmp_path, monkeypatch):
    touched, received, outcome = [], [], clustering._outcome

    def weighed(*arguments):
        done = outcome(*arguments)
        received.append(len(pickle.dumps(done)))
        return done

    monkeypatch.setattr(clustering, "_outcome", weighed)
    monkeypatch.setattr(shards.ShardReader, "read", lambda *_: touched.append("read"))
    monkeypatch.setattr(shards.ShardWriter, "add", lambda *_: touched.append("write"))
    with cluster():
        Render(subjects=2, captures=3).run(tmp_path / "1")
        for number, kind in enumerate((Spoil, Repair, Dilate, Label), 1):
            options = {"overwrite": True} if kind is Label else {}
            kind(dataset=tmp_path / str(number), **options).run(tmp_path / str(number + 1))
    assert not touched
    assert (tmp_path / "3/before-after.png").exists()
    assert sum(received) < 0.01 * sum(path.stat().st_size for path in tmp_path.glob("*/images/*"))


def test_a_worker_killed_among_the_rows_costs_nothing(infrared, cluster, log, tmp_path):
    with cluster():
        CLUSTER.get().wait_for_workers(2)
        Mishap(dataset=infrared.path, log=log, kind="death").run(tmp_path / "out")
    assert (log / "died").exists()
    assert len(processes_in(log) - {os.getpid()}) >= 2
    assert rows_of(tmp_path / "out") == rows_of(infrared.path)


def test_a_worker_killed_within_a_shard_costs_nothing(
    infrared, cluster, log, small_shards, tmp_path
):
    def arm():
        class Doomed(shards.ShardWriter):
            def close(self):
                die_once(log / "died")
                super().close()

        spool.ShardWriter = Doomed

    dilate = Dilate(dataset=infrared.path, copies=1)
    dilate.run(tmp_path / "here")
    with cluster():
        CLUSTER.get().wait_for_workers(2)
        CLUSTER.get().run(arm)
        dilate.run(tmp_path / "there")
    assert (log / "died").exists()
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


@pytest.mark.parametrize(
    ("kind", "message"), [("deaths", "Several workers died"), ("error", f"{UNLUCKY} is unlucky")]
)
def test_a_failure_is_named_and_leaves_nothing(infrared, cluster, log, tmp_path, kind, message):
    with cluster(), pytest.raises(EyesetError, match=message):
        Mishap(dataset=infrared.path, log=log, kind=kind).run(tmp_path / "out")
    assert not [*tmp_path.iterdir()]


def test_relative_paths_and_archives_reach_the_workers(cli, archive, scheduler, monkeypatch):
    monkeypatch.chdir(archive.parent)
    for source in ("eyes", "eyes.zip"):
        assert cli("ingest", source, "--out", "here").status == 0
        assert cli("ingest", source, "--out", "there", "--scheduler", scheduler).status == 0
        assert contents(archive.parent / "there") == contents(archive.parent / "here")


def test_withdrawn_people_are_left_out_there_too(infrared, cluster, log, tmp_path):
    copy = Mishap(dataset=infrared.path, log=log)
    setting = WITHDRAWN.set((Marks.of(infrared.where("subject = '003'").table, "eyes"), "eyes"))
    try:
        copy.run(tmp_path / "here")
        with cluster():
            copy.run(tmp_path / "there")
    finally:
        WITHDRAWN.reset(setting)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert {*infrared.column("subject")} - {*eyeset.open(tmp_path / "there").column("subject")} == {
        "003"
    }


def test_a_worker_with_other_software_is_refused(cluster, tmp_path, monkeypatch):
    ours = clustering._software() | {"numpy": "1.0"}
    monkeypatch.setattr(clustering, "_software", lambda: ours)
    with cluster(), pytest.raises(EyesetError, match=r"numpy [\d.]+, and this command has 1\.0"):
        Render(count=2).run(tmp_path / "out")


def test_a_cluster_without_workers_is_named(tmp_path, log, monkeypatch):
    monkeypatch.setattr(clustering, "NO_WORKER_SECONDS", 0.2)
    with (
        local_cluster(log, workers=0) as empty,
        on_cluster(empty.scheduler_address),
        pytest.raises(EyesetError, match="no workers"),
    ):
        Render(count=2).run(tmp_path / "out")


def test_a_scheduler_that_goes_away_is_named(tmp_path, log):
    with local_cluster(log, workers=0) as doomed:
        with pytest.raises(EyesetError, match="went away"), on_cluster(doomed.scheduler_address):
            threading.Timer(0.5, doomed.close).start()
            Render(count=2).run(tmp_path / "out")
        assert not [*tmp_path.iterdir()]


def test_a_scheduler_that_does_not_answer_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(clustering, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("EYESET_SCHEDULER", address)
        result = cli("render", "--out", tmp_path / "out")
    assert (result.status, f"No Dask scheduler answers at {address}" in result.err) == (2, True)


def test_without_dask_the_extra_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("render", "--out", tmp_path / "out", "--scheduler", "tcp://127.0.0.1:1")
    assert (result.status, "[cluster]" in result.err) == (2, True)
