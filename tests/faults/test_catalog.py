"""`init`, the stages, `release`, `pull` and `withdraw`, put through the steps' faults."""

import os
import shutil
import subprocess
from contextlib import chdir

import pytest

from eyeset.catalog.release import release
from eyeset.datasets.disk import partial_of
from eyeset.datasets.locking import claimed
from eyeset.pipeline.workspace import create, sole_publisher
from tests.building import contents
from tests.catalog.lab import Lab
from tests.faults.ordeals import (
    WIDE,
    check_ending,
    check_nothing_half_opens,
    check_refusal,
    debris,
    read_only,
    signals,
)

PARAMS = "source:\n  eyes: {use: render, subjects: 5, captures: 1, width: 128, height: 96}\n"
WORK = "work space"


def add_an_entry(lab):
    lab.set("derive.left", use="select", where="eye = 'L'", **{"from": "eyes"})


def rebuild(lab):
    lab.set("source.eyes", captures=2)
    lab.build("eyes")


def rebuild_and_push(lab):
    from dvc.repo import Repo

    rebuild(lab)
    with chdir(lab.root), Repo() as repo:
        repo.push(["datasets/eyes"])


PULL = ["pull", "eyes@1.0.0", "--repo", "shared.git"]
# Each command's folder and words, and what happens before it.
COMMANDS = {
    "init": (".", ["init", "another"], None),
    "plan": (WORK, ["stage", "plan"], add_an_entry),
    "stage": (WORK, ["stage", "source", "eyes"], lambda lab: lab.set("source.eyes", seed=1)),
    "release": (WORK, ["release", "eyes", "2.0.0"], rebuild),
    "pull": (".", PULL, None),
    "pull-out": (".", [*PULL, "--out", "pulled"], None),
    "pull-some": (".", [*PULL, "--where", "eye = 'L'"], None),
    "withdraw": (WORK, ["withdraw", "001", "--confirm-delete"], rebuild_and_push),
}


def state(root):
    """Every file, but of git's own only what it would tell a user, and no DVC database."""
    found = {
        name: data
        for name, data in contents(root).items()
        if not name.startswith(("dvc-state/", "cache/eyeset/repositories/", "shared.git/"))
        if ".dvc/tmp/" not in name and (".git/" not in name or name.endswith(".lock"))
    }
    for folder in root.glob("*/.git"):
        for asked in ("log --all --format=%s%T", "tag", "status --porcelain"):
            said = subprocess.run(["git", *asked.split()], cwd=folder.parent, capture_output=True)
            found[f"{folder.parent.name}: {asked}"] = sorted(said.stdout.splitlines())
    return found


class Trial:
    """A command in a team's folder, and the state that it leaves when left alone."""

    def __init__(self, victim, lab, before, name):
        self.victim, self.root, self.before = victim, lab.folder, before
        folder, self.words, prepare = COMMANDS[name]
        self.cwd = self.root / folder
        if prepare:
            prepare(lab)
        shutil.copytree(self.root, before)
        self.clean = self.run(clean=True)
        assert self.clean.status == 0
        self.after = state(self.root)

    def run(self, **fault):
        return self.victim.run(self.root, self.words, self.cwd, **fault)

    def reset(self):
        shutil.rmtree(self.root)
        shutil.copytree(self.before, self.root)

    def check_rerun(self, fault):
        check_nothing_half_opens(self.root)
        status = self.run(clean=True).status
        assert status == 0 or self.words[0] == "init", fault  # which refuses a finished workspace
        now = state(self.root)
        assert [n for n in {*now, *self.after} if now.get(n) != self.after.get(n)] == [], fault
        assert not debris(self.root), fault


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    create(lab.root)
    (lab.root / "params.yaml").write_text(PARAMS)
    lab.use_remote(url=lab.store)
    lab.build("eyes")
    with chdir(lab.root):
        release("eyes", "1.0.0")
    subprocess.run(["git", "clone", "--quiet", "--bare", lab.root, lab.bare], check=True)
    return lab


@pytest.fixture
def lab(released, tmp_path):
    return released.copy(tmp_path / "lab")


@pytest.mark.parametrize("name", COMMANDS)
def test_no_fault_harms_a_command(victim, lab, tmp_path, name):
    trial = Trial(victim, lab, tmp_path / "before", name)
    trial.reset()
    with read_only(*(folder for folder, _, _ in os.walk(lab.folder))):
        check_refusal(trial.run(unprivileged=True), "Permission denied")
    for room in (0, 40, 1000, 4000, 30_000) if WIDE else (40,):
        if (result := trial.run(room=room)).status or room < 1000:
            check_refusal(result, "disk has room" if "DVC" in result.err else "File too large")
        trial.check_rerun(room)
        trial.reset()
    for fault in signals(name, trial.clean, few=2):
        check_ending(trial.run(**fault), fault)
        trial.check_rerun(fault)
        trial.reset()


@pytest.mark.parametrize("words", [["release", "eyes", "2.0.0"], ["withdraw", "001"]])
def test_one_command_at_a_time_records_in_git(cli, lab, words):
    before = state(lab.folder)
    with chdir(lab.root), sole_publisher():
        check_refusal(cli(*words), "Another command is writing")
    assert state(lab.folder) == before


def test_one_init_at_a_time(cli, tmp_path):
    with claimed(partial_of(tmp_path / "init"), tmp_path):
        check_refusal(cli("init", tmp_path), "Another command is writing")
    assert not list(tmp_path.iterdir())


def test_a_killed_fetch_does_not_hide_a_withdrawal(cli, lab, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(lab.root)
    assert cli("list", "--repo", lab.bare).status == 0
    [copy] = tmp_path.glob("cache/eyeset/repositories/*/refs")
    for ref in (f"heads/{lab.git('branch', '--show-current')}", "tags/eyes@v1.0.0!"):
        (copy / f"{ref}.lock").touch()
    cli("withdraw", "001")
    lab.share()
    assert "is withdrawn" in cli("pull", "eyes@1.0.0", "--repo", lab.bare).err


def test_the_next_plan_clears_up_after_a_killed_stage(cli, lab, monkeypatch):
    """DVC would not rerun that stage, if its parameters have since been put back."""
    monkeypatch.chdir(lab.root)
    before, out = state(lab.folder), lab.root / "datasets/eyes"
    (partial_of(out) / "new-1").mkdir(parents=True)
    out.rename(partial_of(out) / "old")
    assert cli("stage", "plan").status == 0
    assert state(lab.folder) == before and not debris(lab.folder)


def test_status_mends_the_lock_that_a_killed_dvc_leaves_empty(cli, lab, monkeypatch):
    monkeypatch.chdir(lab.root)
    (lab.root / ".dvc/tmp/rwlock").write_bytes(b"")
    assert cli("status", "--json").facts["up_to_date"]
