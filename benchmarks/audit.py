"""What the audit finds of faults planted in a dataset, and how fast it runs.

    python benchmarks/audit.py faults DS [--where SQL]
    python benchmarks/audit.py speed DS [--cleanvision PYTHON]
    python benchmarks/audit.py scaling DS

The rows of DS are taken to be sound, so a fault that is really there counts as a false alarm.
"""

import json
import subprocess
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import eyeset
from eyeset.curation import faults as plant
from eyeset.curation.audit import Audit
from eyeset.curation.audit.measure import all_measures
from eyeset.curation.audit.survey import survey
from eyeset.eye.geometry import Geometry
from eyeset.steps.kinds import DatasetStep

IN_CLEANVISION = ("Copies", "Blur", "Exposure")
CLEANVISION = """
import json, resource, sys, time
from cleanvision import Imagelab
def cpu():
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return sum(sum(resource.getrusage(w)[:2]) for w in whose)
start = cpu(), time.perf_counter()
Imagelab(data_path=sys.argv[1], verbose=False).find_issues(verbose=False)
print(json.dumps([cpu() - start[0], time.perf_counter() - start[1]]))
"""


def stored(samples, path):
    class Planted(DatasetStep):
        use = "planted"

        def build(self, folder):
            return self.store(folder, samples)

    Planted().run(path)
    return eyeset.open(path)


def flagged(samples, check):
    """The ids that one check finds among `samples`, or None if it could not run."""
    with TemporaryDirectory() as scratch:
        dataset, report = stored(samples, Path(scratch, "dataset")), Path(scratch, "report")
        Audit(dataset=dataset.path, images=False).run(report)
        found = json.loads((report / "report.json").read_bytes())
    if any(entry["check"] == check and entry["reason"] for entry in found["checks"]):
        return None
    return {finding["id"] for finding in found["findings"] if finding["check"] == check}


def show(fault, check, found, planted, sound):
    def share(ids):
        return f"{len(ids & found)}/{len(ids)} ({len(ids & found) / max(len(ids), 1):.1%})"

    outcome = "not run | not run" if found is None else f"{share(planted)} | {share(sound)}"
    click.echo(f"| {fault} | `{check}` | {outcome} |")


def copies(samples, count, rng):
    """One kind at a time, so that each copy has only its original to be matched with."""
    for fault in plant.COPIES:
        originals = [samples[n] for n in rng.permutation(len(samples))[:count]]
        made = [replace(fault(s, rng), id=f"{s.id} copy").packed() for s in originals]
        sound = {s.id for s in samples} - {s.id for s in originals}
        found = flagged(samples + made, "duplicate")
        show(f"copy, {fault.__name__}", "duplicate", found, {s.id for s in made}, sound)


def in_place(samples, fault, check, count, rng, eligible=lambda sample: True):
    order = [n for n in rng.permutation(len(samples)) if eligible(samples[n])]
    chosen = set(order[:count])
    rows = [fault(s, rng).packed() if n in chosen else s for n, s in enumerate(samples)]
    planted = {samples[n].id for n in chosen}
    found = flagged(rows, check) if chosen else None
    show(fault.__name__.replace("_", " "), check, found, planted, {s.id for s in rows} - planted)


def identities(samples, rng):
    subjects = sorted({s.subject for s in samples} - {None})
    if len(subjects) < 2:
        return

    def wrong_subject(sample, rng):
        return replace(sample, subject=rng.choice([s for s in subjects if s != sample.subject]))

    def wrong_eye(sample, rng):
        return replace(sample, eye="L" if sample.eye == "R" else "R")

    for fault in (wrong_subject, wrong_eye):
        in_place(samples, fault, "identity", len(samples) // 20, rng, lambda s: s.subject and s.eye)

    twinned, met = set(subjects[::10]), Counter()
    rows = []
    for sample in samples:  # the later half of each sensor's captures goes under a second id
        met[key := (sample.subject, sample.eye, sample.sensor)] += 1
        again = sample.subject in twinned and met[key] % 2 == 0
        rows.append(replace(sample, subject=f"{sample.subject} again") if again else sample)
    planted = {new.id for new, old in zip(rows, samples, strict=True) if new is not old}
    sound = {s.id for s in samples if s.subject not in twinned}
    show("one person, two ids", "identity", flagged(rows, "identity"), planted, sound)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("path", type=Path)
@click.option(
    "--where", default="true", help="The rows to use, to keep tuning and reporting apart."
)
@click.option("--count", default=50, help="Rows that get each fault, up to half of all.")
@click.option("--only", type=click.Choice(["copies", "blur", "masks", "identity"]))
@click.option("--seed", default=1)
def faults(path, where, count, only, seed):
    """Plant each fault, and count the rows found and the sound rows flagged."""
    dataset = eyeset.open(path).where(where)
    samples = list(dataset.take(np.flatnonzero(~dataset.index.image_sha256.duplicated())))
    samples = [sample.packed() for sample in samples]
    count, rng = min(count, len(samples) // 2), np.random.default_rng(seed)
    click.echo("| fault | check | found | sound rows flagged |\n|---|---|---|---|")
    if only in (None, "copies"):
        copies(samples, count, rng)
    if only in (None, "blur"):
        for fault in (plant.blurred, plant.blurred_and_noisy):
            in_place(samples, fault, "blur", count, rng)
    if only in (None, "masks"):
        in_place(samples, plant.shifted_mask, "mask_misaligned", count, rng, lambda s: s.labels)
    if only in (None, "identity"):
        identities(samples, rng)


def timed(label, rows, work):
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    rate(label, rows, time.process_time() - cpu, time.perf_counter() - wall)


def rate(label, rows, cpu, wall):
    click.echo(f"| {label} | {rows:,} | {cpu:.2f} | {wall:.2f} | {rows / cpu:.0f} |")


def warm_up(dataset):
    """Imports and compilation are left out, for eyeset as for CleanVision."""
    click.echo("| | images | CPU s | wall s | images a CPU-second |\n|---|---|---|---|---|")
    survey(dataset.take(range(min(len(dataset), 200))), all_measures())
    import great_expectations  # noqa: F401


@main.command()
@click.argument("path", type=Path)
@click.option("--cleanvision", type=Path, help="A Python that has CleanVision installed.")
def speed(path, cleanvision):
    """Time the whole audit, and the checks that CleanVision also has."""
    dataset = eyeset.open(path)
    warm_up(dataset)
    shared = [measure for measure in all_measures() if type(measure).__name__ in IN_CLEANVISION]
    timed("eyeset: whole audit", len(dataset), Audit(dataset=path).run)
    with TemporaryDirectory() as scratch:  # CleanVision reads no masks, and locates no eye
        unlabelled = (replace(s, labels=None, regions=(), geometry=Geometry()) for s in dataset)
        bare = stored(unlabelled, Path(scratch, "bare"))
        timed("eyeset: copies, blur, exposure", len(bare), lambda: survey(bare, shared))
        survey(bare.take([0]), shared, locate=True)
        some = bare.take(range(min(len(bare), 200)))
        timed("the same, locating the eye", len(some), lambda: survey(some, shared, locate=True))
    if cleanvision:
        with TemporaryDirectory() as folder:
            for number, sample in enumerate(dataset):
                Path(folder, f"{number}{sample.picture.suffix}").write_bytes(sample.picture.data)
            command = [cleanvision, "-c", CLEANVISION, folder]
            output = subprocess.run(command, capture_output=True, check=True).stdout
        rate("CleanVision", len(dataset), *json.loads(output.splitlines()[-1]))


@main.command()
@click.argument("path", type=Path)
def scaling(path):
    """Time every measure but identity on a tenth of the rows, and on all."""
    dataset = eyeset.open(path)
    warm_up(dataset)
    measures = [measure for measure in all_measures() if type(measure).__name__ != "Identity"]
    for part in (dataset.take(range(len(dataset) // 10)), dataset):
        timed("all measures but identity", len(part), lambda part=part: survey(part, measures))


if __name__ == "__main__":
    main()
