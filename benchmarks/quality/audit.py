"""What the audit finds of faults planted in a dataset.

    python -m benchmarks.quality.audit DS [--where SQL]

The rows of DS are taken to be sound, so a fault that is really there counts as a false alarm.
"""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import eyeset
from benchmarks.making import stored
from eyeset.curation import faults as plant
from eyeset.curation.audit import Audit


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


@click.command(help=__doc__)
@click.argument("path", type=Path)
@click.option(
    "--where", default="true", help="The rows to use, to keep tuning and reporting apart."
)
@click.option("--count", default=50, help="Rows that get each fault, up to half of all.")
@click.option("--only", type=click.Choice(["copies", "blur", "masks", "identity"]))
@click.option("--seed", default=1)
def main(path, where, count, only, seed):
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


if __name__ == "__main__":
    main()
