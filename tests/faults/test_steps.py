"""Every step, killed, interrupted, short of room, forbidden and raced."""

import random
import shutil
import signal

import pytest

from eyeset.datasets.manifest import Manifest, file_digest
from eyeset.datasets.staging import staged
from eyeset.pipeline.registry import listings
from tests.building import contents
from tests.faults.ordeals import (
    INTERRUPTED,
    WIDE,
    check_ending,
    check_nothing_half_opens,
    check_refusal,
    command_line,
    debris,
    read_only,
    signals,
)
from tests.test_contracts import step_in

NO_EXCHANGE = "from eyeset.datasets import staging; staging.exchange = lambda *_: False"
DIES_MID_WRITE = "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
EVERY_STEP_SAVED = "from eyeset.networks import checkpoints; checkpoints.SECONDS = 0"


class Trial:
    """A command, what it writes when left alone, and an earlier output that differs from that."""

    def __init__(self, victim, root, words):
        self.victim, self.root, self.out = victim, root, root / "outputs/out"
        self.words = [*words, "--out", self.out]
        self.clean = self.run(clean=True)
        assert self.clean.status == 0
        self.new = contents(self.out)
        (note := self.out / "earlier.txt").write_text("earlier")
        self.manifest = Manifest.read(self.out)
        files = self.manifest.files | {note.name: file_digest(note)}
        self.manifest.model_copy(update={"files": files}).write(self.out)
        self.earlier = contents(shutil.copytree(self.out, root / "earlier"))
        self.clean.moments += len(self.earlier) + 3  # those of deleting it

    def run(self, **fault):
        return self.victim.run(self.root, self.words, **fault)

    def reset(self):
        shutil.rmtree(self.out.parent)
        shutil.copytree(self.root / "earlier", self.out)

    def check_whole(self):
        assert contents(self.out) in (self.earlier, self.new)
        check_nothing_half_opens(self.out.parent)

    def check_untouched(self):
        assert contents(self.out) == self.earlier and not debris(self.root)

    def check_rerun(self, **fault):
        result = self.run(**fault)
        assert result.status == 0, result.err
        assert contents(self.out) == self.new and not debris(self.root)
        return result


@pytest.mark.parametrize("use", listings())
def test_no_fault_harms_a_step(victim, inputs, tmp_path, cli, use):
    trial = Trial(victim, tmp_path, command_line(step_in(inputs, use)))

    with read_only(trial.out.parent):
        check_refusal(trial.run(unprivileged=True), f"{trial.out}: Permission denied")
    with pytest.raises(InterruptedError), staged(trial.out, trial.manifest.kind, []):
        check_refusal(cli(*trial.words), "Another command is writing")
        raise InterruptedError
    # The first file that is longer than the room is the one that fails.
    rooms = sorted({len(data) - 1 for data in trial.new.values() if data})
    for room in rooms if WIDE else [random.Random(use).choice(rooms)]:
        check_refusal(trial.run(room=room), ": File too large")
    trial.check_untouched()

    for fault in signals(use, trial.clean):
        check_ending(trial.run(**fault), fault)
        trial.check_whole()
        if WIDE:
            trial.check_rerun()
            trial.reset()
    trial.check_rerun()


@pytest.mark.parametrize(
    ("number", "prelude"),
    [(signal.SIGKILL, ""), (signal.SIGINT, ""), (signal.SIGKILL, NO_EXCHANGE)],
    ids=["kill", "ctrl-c", "kill, as on NFS"],
)
def test_every_moment_of_replacing_an_output(victim, tmp_path, number, prelude):
    trial, seen = Trial(victim, tmp_path, ["masks", "--count", 1]), []
    for at in range(1, 200):
        trial.reset()
        fault = {"signal": number, "at": at, "prelude": prelude}
        check_ending(result := trial.run(**fault), fault)
        if result.status == 0:
            break
        assert number == signal.SIGKILL or not debris(tmp_path)
        seen.append(contents(trial.out))
        if prelude and not trial.out.exists():  # even a run that fails brings it back
            assert trial.run(room=0).status == 2
            trial.check_untouched()
        trial.check_whole()
        trial.check_rerun(clean=True)
    assert (seen[0], seen[-1], seen.count({})) == (trial.earlier, trial.new, bool(prelude))


def test_a_kill_in_the_middle_of_a_shard(victim, tmp_path):
    trial = Trial(victim, tmp_path, ["masks", "--count", 20])
    room = len(trial.new["images/part-00000.parquet"]) // 2
    assert trial.run(room=room, prelude=DIES_MID_WRITE).status == -signal.SIGXFSZ
    assert contents(trial.out) == trial.earlier and debris(tmp_path)
    trial.check_whole()
    trial.check_rerun()


def test_a_read_only_earlier_output_is_refused_before_the_work(victim, tmp_path):
    trial = Trial(victim, tmp_path, ["masks", "--count", 1])
    with read_only(trial.out / "images"):
        check_refusal(trial.run(unprivileged=True), "images: Permission denied")
    trial.check_untouched()


def kill_after_checkpoints(count):
    return f"""{EVERY_STEP_SAVED}
import os, signal
saves, write = [], checkpoints.write_whole
def counted(*arguments):
    saves.append(write(*arguments))
    if len(saves) == {count}:
        os.kill(os.getpid(), signal.SIGKILL)
checkpoints.write_whole = counted
"""


@pytest.mark.parametrize(
    ("use", "saves", "resumed"), [("train", 1, [1]), ("pix2pix", 1, [1]), ("compare", 7, [2, 2, 1])]
)
def test_killed_training_goes_on_from_its_checkpoints(
    victim, inputs, tmp_path, use, saves, resumed
):
    """Each run takes two steps, and saves after each and at its end."""
    trial = Trial(victim, tmp_path, command_line(step_in(inputs, use)))
    assert trial.run(prelude=kill_after_checkpoints(saves)).status == -signal.SIGKILL
    said = [line.split(",")[0] for line in trial.check_rerun().err.splitlines()]
    assert said == [f"Resuming after step {step}" for step in resumed]


def test_training_outlives_a_full_disk_and_a_read_only_cache(victim, inputs, tmp_path):
    trial = Trial(victim, tmp_path, command_line(step_in(inputs, "train")))
    full = f"""{EVERY_STEP_SAVED}
from eyeset.datasets.manifest import Manifest
Manifest.write = lambda *_: open("/dev/full", "wb", buffering=0).write(b"x")"""
    check_refusal(trial.run(prelude=full), "No space left on device")
    assert "Resuming after step 2" in trial.check_rerun().err
    with read_only(tmp_path / "cache/eyeset/checkpoints"):
        result = trial.check_rerun(prelude=EVERY_STEP_SAVED, unprivileged=True)
    assert "goes on without that checkpoint" in result.err


def in_a_worker(victim, root, statement, forked=False):
    """What comes of a run in which making one sample does this instead."""
    trial = Trial(victim, root, ["masks", "--count", 9, "--workers", 2])
    prelude = f"""import os, signal, time, cv2, numpy, pyarrow
from eyeset.generators.masks import Masks
from eyeset.steps import parallel
parallel._ALONE_SECONDS, parallel.can_fork = 0, lambda: {forked}
make = Masks.make
def faulty(self, number):
    if number == 4:
        {statement}
    return make(self, number)
Masks.make = faulty"""
    result = trial.run(prelude=prelude)
    trial.check_untouched()
    return result


@pytest.mark.parametrize(
    "statement",
    [
        "numpy.empty(1 << 60, 'u1')",
        "pyarrow.allocate_buffer(1 << 60)",
        "cv2.resize(numpy.ones((2, 2), 'u1'), (1 << 30, 1 << 30))",
        "import torch; torch.empty(1 << 58)",
    ],
)
@pytest.mark.parametrize("forked", [False, True])
def test_a_worker_that_runs_out_of_memory(victim, tmp_path, statement, forked):
    check_refusal(in_a_worker(victim, tmp_path, statement, forked), "Out of memory")


def test_a_workers_own_fault_is_shown(victim, tmp_path):
    result = in_a_worker(victim, tmp_path, "1 / 0")
    assert result.status and "ZeroDivisionError" in result.err


@pytest.mark.parametrize("forked", [False, True])
def test_ctrl_c_does_not_wait_for_a_busy_worker(victim, tmp_path, forked):
    """If it did, the victim's patience would run out, and give another status."""
    result = in_a_worker(victim, tmp_path, "os.killpg(0, signal.SIGINT); time.sleep(1e4)", forked)
    assert (result.status, result.err.strip()) == (130, INTERRUPTED)
