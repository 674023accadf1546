"""A shuffled epoch through a DataLoader."""

from benchmarks.speed.bench import Bench
from benchmarks.speed.case import agree
from benchmarks.speed.inputs import SMALL, VGA, Eyes, in_colour
from benchmarks.speed.peers.contest import Bout, Contest


def epoch(bench: Bench, eyes: Eyes) -> Bout:
    path = bench.inputs.dataset(eyes)
    arrow = bench.inputs.kept(
        "arrow",
        eyes,
        lambda out: bench.program("with_datasets.convert", path, out, peer="datasets"),
    )
    ours = bench.program("with_eyeset.epoch", path)
    theirs = bench.program("with_datasets.epoch", arrow, peer="datasets")
    rows, others = ({*zip(*side.made, strict=True)} for side in (ours, theirs))
    return Bout(ours, theirs, agree(len(rows & others) / eyes.rows, 1, "of rows' sums are equal"))


CONTESTS = [
    Contest(
        "dataloader",
        "a shuffled epoch",
        "Hugging Face `datasets`",
        2,
        epoch,
        [SMALL * 1000, SMALL * 10_000, in_colour(VGA) * 2000],
    )
]
