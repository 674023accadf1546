"""Whole commands beside other tools': push and pull, audit and ingest."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import eyeset
from benchmarks.making import stored
from benchmarks.speed.bench import CORES, Bench, Side
from benchmarks.speed.case import agree
from benchmarks.speed.inputs import FEWEST, LARGE, SMALL, VGA, Eyes, distinct, in_colour, lay_out
from benchmarks.speed.peers.contest import Bout, Contest
from benchmarks.speed.workspaces import RELEASE, released
from eyeset.datasets.manifest import file_digest
from eyeset.eye.sample import Sample

_COPIED = 50  # one row in so many is a planted copy
_CHECKED = 200  # rows whose masks are compared


def push_and_pull(bench: Bench, eyes: Eyes) -> Bout:
    """Both start from data in DVC's cache, and end with it in a new folder."""
    workspace, out = bench.shared(released, eyes), bench.folder() / "pulled"
    pull = bench.run("eyeset", "pull", RELEASE, "--repo", workspace.path, "--out", out)

    loose = bench.inputs.kept("loose", eyes, partial(_loose_files, bench, eyes))
    clone, remote = bench.folder(), bench.folder()
    dvc = partial(bench.run, "dvc", peer="dvc")
    bench.run("git", "clone", loose, clone)
    for repository in (loose, clone):
        dvc(
            "remote", "add", "--local", "--force", "--default", "storage", remote, inside=repository
        )
    os.sync()
    theirs = Side.of(dvc("push", inside=loose), dvc("pull", inside=clone))

    pulled = {eye.picture.digest for eye in eyeset.open(out)}
    same = pulled & {file_digest(path) for path in (clone / "images").iterdir()}
    found = agree(len(same) / eyes.rows, 1, "of images arrive with the same bytes")
    return Bout(Side.of(workspace.release, pull), theirs, found)


def _loose_files(bench: Bench, eyes: Eyes, path: Path) -> None:
    lay_out(bench.inputs.open(eyes), path)
    for command in ("git init", "dvc init", "dvc add images", "git add --all", "git commit -m Add"):
        bench.run(*command.split(), peer="dvc", inside=path)


def audit(bench: Bench, eyes: Eyes, options: tuple[str, ...] = ()) -> Bout:
    """Images without masks, as CleanVision reads none. Both must find the planted copies."""
    dataset = bench.inputs.kept("copied", eyes, lambda out: stored(_with_copies(bench, eyes), out))
    out = bench.folder() / "report"
    command = "eyeset", "audit", dataset, *options, "--out", out
    ours = Side.of(bench.run(*command, statuses=(0, 1), fresh=out))
    theirs = bench.shared(_cleanvision, eyes, dataset)

    findings = pq.read_table(out / "findings.parquet").to_pylist()
    named = {f[key] for f in findings if f["check"] == "duplicate" for key in ("id", "other_id")}
    planted = {name for name in eyeset.open(dataset).column("id") if name.endswith("-copy")}
    by_both = planted & named & {*theirs.made[0][0]}
    return Bout(ours, theirs, agree(len(by_both) / len(planted), 1, "of planted copies are found"))


def _with_copies(bench: Bench, eyes: Eyes) -> list[Sample]:
    samples = list(bench.inputs.open(eyes))
    for row in range(1, len(samples), _COPIED):
        samples[row] = replace(samples[row - 1], id=f"{samples[row - 1].id}-copy")
    return samples


def _cleanvision(bench: Bench, eyes: Eyes, dataset: Path) -> Side:
    files = bench.inputs.kept("copied-files", eyes, partial(lay_out, eyeset.open(dataset)))
    return _whole(
        bench.program("with_cleanvision.audit", files / "images", CORES, peer="cleanvision")
    )


def ingest(bench: Bench, eyes: Eyes) -> Bout:
    files, out = bench.inputs.files(eyes, subjects=False), bench.folder() / "out"
    ours = Side.of(bench.run("eyeset", "ingest", files, "--out", out, fresh=out))
    theirs = _whole(bench.program("with_datumaro.ingest", files, CORES, peer="datumaro"))

    read, dataset = {name: rest for name, *rest in zip(*theirs.made, strict=True)}, eyeset.open(out)
    same = [
        read.get(eye.id) == [eye.size[1], *np.bincount(eye.mask.ravel(), minlength=4)[1:]]
        for eye in dataset.take(range(0, eyes.rows, -(-eyes.rows // _CHECKED)))
    ]
    agree(min(len(read), len(dataset)) / eyes.rows, 1, "of images are read")
    return Bout(ours, theirs, agree(np.mean(same), 1, "of masks have equal areas"))


def _whole(side: Side) -> Side:
    """A program that stands for a command is timed with its start-up."""
    return side._replace(own={clock: side.whole[clock] for clock in side.own})


PUSHED = replace(in_colour(SMALL), masks="none")
_BARE = [
    replace(eyes, masks="none")
    for eyes in (distinct(SMALL) * 500, distinct(VGA) * 1000, LARGE * FEWEST)
]

CONTESTS = [
    Contest(
        "push-pull",
        "push and pull",
        "DVC on loose files",
        10,
        push_and_pull,
        [PUSHED * 20_000],
    ),
    Contest("audit", "`audit`", "CleanVision", 2, audit, _BARE),
    Contest(
        "audit-no-locate",
        "`audit --no-locate`",
        "CleanVision",
        2,
        partial(audit, options=("--no-locate",)),
        _BARE,
    ),
    Contest(
        "ingest",
        "`ingest`",
        "Datumaro",
        5,
        ingest,
        [distinct(SMALL) * 500, distinct(VGA) * 1000, LARGE * 12],
    ),
]
