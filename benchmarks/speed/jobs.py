"""The command line and the sizes of every step's cases. A new step is one more Job."""

from dataclasses import replace
from typing import NamedTuple

from benchmarks.speed.bench import CORES, Bench
from benchmarks.speed.case import Case, Facts
from benchmarks.speed.given import Given
from benchmarks.speed.inputs import FEWEST, SMALL, TINY, VGA, Eyes, distinct
from eyeset.datasets.manifest import Manifest


class Job(NamedTuple):
    line: str  # after `eyeset`; what is in braces comes from `Given`
    n: Eyes  # it is run on these, and on ten times as many
    vga: int  # rows of 640x480: enough that start-up is a small part
    large: int | None = FEWEST  # rows of 3000x1700
    name: str | None = None  # if not its command's

    @property
    def command(self) -> str:
        words = self.line.split()
        return " ".join(words[: 1 + (words[0] == "fit")])

    @property
    def label(self) -> str:
        return self.name or self.command

    def at(self, frame: Eyes, rows: int) -> Eyes:
        return replace(frame, rows=rows, distinct=self.n.distinct, masks=self.n.masks)

    @property
    def usual(self) -> Eyes:
        return self.at(VGA, self.vga)

    @property
    def few(self) -> Eyes:
        return self.at(VGA, FEWEST)

    def case(self, eyes: Eyes, cores: int = CORES) -> Case:
        name = f"steps/{self.label.replace(' ', '-')}/{eyes.name}{'-one-core' * (cores == 1)}"
        return Case(name, lambda bench: bench.shared(run_job, self, bench.sized(eyes), cores))


def run_job(bench: Bench, job: Job, eyes: Eyes, cores: int, *more: str, **variables: str) -> Facts:
    """Its usage, and what it wrote."""
    eyes, out = bench.sized(eyes), bench.folder() / "out"
    words = Given(bench, eyes).words(job.line)
    statuses = (0, 1) if job.command == "audit" else (0,)  # findings are no failure here
    command = "eyeset", *words, *more, "--out", out
    run = bench.run(*command, cores=cores, statuses=statuses, fresh=out, **variables)
    manifest = Manifest.read(out)
    return run.usage | {
        "rows": eyes.rows,
        "rows_made": manifest.counts["rows"] if manifest.kind == "dataset" else eyes.rows,
        "bytes": sum((out / name).stat().st_size for name in manifest.files),
        "digest": manifest.digest,
    }


_FRAME = "--width {width} --height {height} --spectrum {spectrum}"
_SPOILED, _BARE = replace(TINY, masks="spoiled"), replace(SMALL, masks="none")

JOBS = {
    job.label: job
    for job in (
        Job(f"render --count {{rows}} --seed {{seed}} {_FRAME}", TINY * 1000, 500, 12),
        Job("masks --count {rows} --seed {seed}", VGA * 1000, 4000, None),
        Job("masks-like {few} --model {priors} --count {rows}", SMALL * 1000, 4000),
        Job("ingest {files}", TINY * 2000, 2000),
        Job("ingest {nameless}", distinct(SMALL) * 500, 1000, name="ingest without ids"),
        Job("export {eyes} --format mobius", TINY * 2000, 4000),
        Job("repair {eyes}", _SPOILED * 2000, 2000),
        Job("spoil {eyes}", TINY * 2000, 2000),
        Job("dilate {eyes}", TINY * 2000, 1000),
        Job("select {eyes} --where eye='L'", TINY * 10_000, 4000),
        Job("merge {eyes} {others}", TINY * 10_000, 4000),
        Job("patch {eyes} --metadata {corrections}", TINY * 10_000, 4000),
        Job("pseudonymize {eyes}", TINY * 10_000, 4000),
        Job("split {eyes}", distinct(SMALL) * 500, 1000),
        Job("audit {eyes}", distinct(SMALL) * 500, 1000),
        Job("match {eyes}", distinct(SMALL) * 500, 1000),
        Job("label {eyes}", _BARE * 100, 1000),
        Job("fit masks {eyes}", SMALL * 1000, 1000),
        Job("fit pix2pix {eyes} --steps 5", SMALL * 100, 200),
        Job("fit sensor {eyes} --method dictionary", distinct(SMALL) * 100, 200),
        Job("synthesize {eyes} --model {pix2pix} --min-agreement 0", SMALL * 50, 200, 12),
        Job("hallucinate {eyes} --model {sensor}", SMALL * 1000, 2000),
        Job("train {eyes} --steps 40", SMALL * 100, 1000),
        Job("evaluate {eyes} --model shipped", SMALL * 1000, 2000),
        Job("compare {eyes} --instead {others} --seeds 2 --steps 4", SMALL * 100, 200),
        Job("fid {eyes} {others} --network untrained", SMALL * 100, 1000),
    )
}
