"""A result in words and small tables, for the terminal and for the page."""

from collections import Counter
from typing import Any

from eyeset.errors import counted, some
from eyeset.evaluation.recognition.carried import POPULATIONS
from eyeset.evaluation.recognition.result import Result
from eyeset.evaluation.recognition.rows import Rows
from eyeset.evaluation.recognition.templates import Templates

Table = list[list[str]]  # its header first

_FINDERS = {
    "model": "A model's masks, not the dataset's own, served for",
    "hough": "The Hough transform found the circles and lids of",
}


def text(result: Result) -> str:
    parts = [headline(result), *map(_aligned, tables(result)), "\n".join(result.lines)]
    return "\n\n".join(filter(None, (*parts, _worst(result), "\n".join(result.notes))))


def headline(result: Result) -> str:
    facts = result.facts
    pairs = f"{facts['genuine']:,} genuine and {facts['impostor']:,} impostor pairs"
    return f"EER {facts['eer']:.2%} ({result.name}), over {pairs}."


def tables(result: Result) -> list[Table]:
    facts = result.facts
    found = [_measures(facts)]
    compared = [name for name in POPULATIONS if name in facts]
    found += [_compared(POPULATIONS[name], facts[name]) for name in compared]
    if result.beside and not compared:
        every = {name: tally.facts() for name, tally in result.tallies.items()}
        found.append([["", *_COUNTS], *([name, *_counts(each)] for name, each in every.items())])
    for title, kinds in facts["by"].items():
        header = [title, *_COUNTS, f"FMR at {facts['threshold']:.4g}", "FNMR"]
        rates = ([_rate(kind.get("fmr")), _rate(kind.get("fnmr"))] for kind in kinds)
        body = ([k["pairs"], *_counts(k), *r] for k, r in zip(kinds, rates, strict=True))
        found.append([header, *body])
    return found


def encoding_notes(rows: Rows, templates: Templates) -> list[str]:
    notes = [
        f"{words} {counted(count, 'image')}."
        for finder, words in _FINDERS.items()
        if (count := templates.finders[finder])
    ]
    for reason, count in Counter(templates.failures.values()).items():
        names = some((rows.ids[row] for row, why in templates.failures.items() if why == reason), 3)
        notes.append(f"{counted(count, 'image')} could not be encoded, as {reason}: {names}.")
    return notes


def pairing_notes(rows: Rows, facts: dict[str, Any]) -> list[str]:
    notes = []
    if (inclusive := facts["eer_counting_failures"]) != facts["eer"]:
        notes.append(f"Counting the pairs of those images as no match, the EER is {inclusive:.2%}.")
    if count := facts["incomparable"]:
        notes.append(f"{counted(count, 'pair')} could not be compared, and count as no match.")
    if not rows.sided.any():
        notes.append("No row says which eye it shows, so each subject counts as one iris.")
    elif count := int(rows.either_eye.sum()):
        notes.append(f"{counted(count, 'row')} of an unknown eye met only other people's rows.")
    return notes


def threshold_warning(facts: dict[str, Any]) -> list[str]:
    """A translator can part the scores better and yet bring strangers closer."""
    errors = facts["at_untouched_threshold"]
    if errors["fmr"] <= 1.25 * errors["untouched_fmr"]:
        return []
    return [
        f"Do not keep the untouched threshold: false matches there rise from "
        f"{errors['untouched_fmr']:.2%} to {errors['fmr']:.2%}. The carried probes' own is "
        f"{facts['threshold']:.4g}."
    ]


_COUNTS = ("EER", "d-prime", "genuine", "impostor")


def _counts(facts: dict[str, Any]) -> list[str]:
    d_prime = f"{facts['d_prime']:.2f}" if "d_prime" in facts else "-"
    return [_rate(facts["eer"]), d_prime, f"{facts['genuine']:,}", f"{facts['impostor']:,}"]


def _rate(value: float | None) -> str:
    return "-" if value is None else f"{value:.2%}"


def _measures(facts: dict[str, Any]) -> Table:
    def line(label: str, key: str, value: float, form: str = ".2%") -> list[str]:
        bounds = " to ".join(format(bound, form) for bound in facts["intervals"].get(key, ()))
        return [label, format(value, form), bounds or "too few subjects"]

    return [
        ["", "value", "95% interval, by subject"],
        line("EER", "eer", facts["eer"]),
        *(line(f"FNMR at FMR {fmr}", fmr, fnmr) for fmr, fnmr in facts["fnmr_at_fmr"].items()),
        line("d-prime", "d_prime", facts["d_prime"], ".2f"),
        line("rank-1", "rank_1", facts["rank_1"]),
    ]


def _compared(population: str, facts: dict[str, Any]) -> Table:
    values = facts | facts["at_untouched_threshold"]
    at = f"at the untouched threshold, {facts['untouched_threshold']:.4g}"
    lines = (
        ("EER", "eer", ".2%"),
        ("d-prime", "d_prime", ".2f"),
        (f"FMR {at}", "fmr", ".2%"),
        ("FNMR there", "fnmr", ".2%"),
        ("PSNR against the true strip, dB", "psnr", ".1f"),
        ("SSIM", "ssim", ".3f"),
        ("MSE", "mse", ".0f"),
    )
    return [
        [f"{population}, {facts['genuine']:,} genuine pairs", "untouched", "carried"],
        *(
            [label, format(values[f"untouched_{key}"], form), format(values[key], form)]
            for label, key, form in lines
        ),
    ]


def _worst(result: Result) -> str:
    ledger, ids = result.ledger, result.ledger.rows.ids
    kinds = {"Farthest genuine": ledger.worst_genuine, "Nearest impostor": ledger.worst_impostor}
    return "\n".join(
        f"{kind} pair: {ids[pair.probe]} and {ids[pair.gallery]}, at {pair.distance:.4g}."
        for kind, pairs in kinds.items()
        for pair in pairs[:1]
    )


def _aligned(table: Table) -> str:
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([label.ljust(first), *map(str.rjust, cells, others)]) for label, *cells in table
    )
