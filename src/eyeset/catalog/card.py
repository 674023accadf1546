"""A version's dataset card: as sections for the service, and as Markdown."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from eyeset.catalog import wording
from eyeset.catalog.records import Output, Version
from eyeset.datasets.manifest import UNSTATED
from eyeset.datasets.people import NOT_DISJOINT
from eyeset.datasets.summary import summarise
from eyeset.errors import counted

_ORIGINS = {
    "rendered": "Rendered eyes are drawn by a program. Results on them say little about real eyes.",
    "generated": "Generated images come from a network, which may recall whom it was fitted on.",
    "augmented": "Augmented rows are altered copies of other rows, and no new evidence.",
    "hallucinated": "Hallucinated rows are estimates of what another sensor would have seen.",
}


class Section(NamedTuple):
    title: str
    rows: list[tuple[str, ...]]  # of one cell each, they are a list
    header: tuple[str, ...] = ()


def sections(version: Version) -> list[Section]:
    dataset, everything = version.dataset, [version.dataset, *version.ancestors]
    names = {output.digest: output.place for output in everything}
    sources = [_source(output) for output in everything if not output.parents]
    lineage: list[tuple[str, ...]] = [
        (
            output.place,
            output.step,
            ", ".join(names.get(p.digest, p.digest[:12]) for p in output.parents),
            wording.parameters(output.parameters),
        )
        for output in reversed(everything)
    ]
    recipe = [(name, wording.setting(given)) for name, given in dataset.parameters.items()]
    found = [
        Section("Contents", list(_contents(version))),
        Section("Sources", sources, ("source", "made by", "rows", "real people", "licence")),
        Section("Licences", [(licence,) for licence in dataset.licence or [UNSTATED]]),
        Section("Recipe", [("step", dataset.step), *recipe]),
        Section("Lineage", lineage, ("output", "step", "from", "parameters")),
        Section("Audit", _audit(version), ("check", "status", "findings", "what it asks")),
        Section("Limits", [(limit,) for limit in limits(version)]),
    ]
    return [section for section in found if section.rows]


def _contents(version: Version) -> Iterator[tuple[str, ...]]:
    counts = version.dataset.counts
    yield "rows", f"{counts['rows']:,} ({version.dataset.content}), {counts['masks']:,} with masks"
    yield "subjects", f"{counts['subjects']:,}" if counts["subjects"] else "no ids"
    yield "real people", "yes" if version.dataset.real else "no"
    for name in ("origins", "splits", "sensors"):
        if counts[name]:
            yield name, wording.tally(counts[name])
    yield "labelled regions", ", ".join(counts["regions"]) or "none"
    yield "size", wording.size(version.size)
    yield "digest", version.dataset.digest


def _source(output: Output) -> tuple[str, ...]:
    rows, real = wording.value(output.counts.get("rows")), "yes" if output.real else "no"
    return output.place, output.step, rows, real, ", ".join(output.licence)


def _audit(version: Version) -> list[tuple[str, ...]]:
    return [
        (check.check, check.status, f"{check.findings:,}", check.reason or check.description)
        for check in (version.audit.checks if version.audit else ())
    ]


def limits(version: Version) -> Iterator[str]:
    """What a user should know before relying on it."""
    dataset, counts = version.dataset, version.dataset.counts
    everything = [dataset, *version.ancestors]
    if dataset.real:
        yield (
            "These are biometric data of real people, or derived from them. An iris identifies a "
            "person whatever its file is called. Delete a version that is withdrawn."
        )
    yield from (words for origin, words in _ORIGINS.items() if origin in counts["origins"])
    if not counts["subject_disjoint"]:
        yield f"Some rows have no subject id, so the splits are {NOT_DISJOINT}."
    if unmasked := counts["rows"] - counts["masks"]:
        yield f"There is no mask for {counted(unmasked, 'row')}."
    if by_model := counts.get("label_sources", {}).get("model"):
        yield f"The masks of {counted(by_model, 'row')} are a model's, and not ground truth."
    if counts["masks"] and (unknown := {"sclera", "iris", "pupil"} - {*counts["regions"]}):
        yield f"No mask labels the {' or '.join(sorted(unknown))}: it is unknown, not background."
    if withheld := sum(output.withheld for output in everything):
        yield f"Its sources lack {counted(withheld, 'row')} of people who withdrew consent."
    for status, words in (
        ("failed", "The audit failed on"),
        ("flagged", "The audit warns of"),
        ("waived", "Findings were waived for"),
        ("not run", "The audit could not check"),
    ):
        checks = version.audit.checks if version.audit else ()
        if names := dict.fromkeys(check.check for check in checks if check.status == status):
            yield f"{words}: {', '.join(names)}."
    if not version.audit:
        yield "These bytes have not been audited."


def card(version: Version, where: str | None = None) -> str:
    """Its front matter lets Hugging Face's `load_dataset` open the folder."""
    files = {"images": "images/*.parquet", "masks": "masks/*.parquet", "index": "index.parquet"}
    lines = ["---", f"pretty_name: {json.dumps(str(version.reference))}", "configs:"]
    for name, pattern in files.items():
        lines += [f"- config_name: {name}", f"  data_files: {pattern}"]
        lines += ["  default: true"] * (name == "images")
    lines += ["---", "", f"# {_text(version.name)} {version.version or ''}".rstrip(), ""]
    lines += [
        _text(summarise(version.dataset.counts)) + f" Released {version.date}." * bool(version.date)
    ]
    if where is not None:
        lines += ["", f"This folder has only its rows that meet: {_text(where)}"]
    for title, rows, header in sections(version):
        lines += ["", f"## {title}", ""]
        if len(rows[0]) == 1:
            lines += [f"- {_text(row[0])}" for row in rows]
            continue
        head = header or ("", "")
        lines += [f"| {' | '.join(head)} |", "|---" * len(head) + "|"]
        lines += [f"| {' | '.join(map(_text, row))} |" for row in rows]
    return "\n".join(lines) + "\n"


def _text(words: str) -> str:
    """Users' text stays text: it cannot make a link, a picture, a tag or a cell."""
    escaped = re.sub(r"[\\`*\[\]|~]|(?<!\w)_|_(?!\w)|^[#+-]", r"\\\g<0>", " ".join(words.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
