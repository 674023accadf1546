"""params.yaml, read into steps. Paths are relative to the workspace, the current folder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_origin

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eyeset.datasets.manifest import Kind
from eyeset.errors import EyesetError, suggest
from eyeset.pipeline.parameters import configured
from eyeset.pipeline.registry import step_named, use_under
from eyeset.pipeline.verbs import DATASET_VERBS, MENDERS, VERBS
from eyeset.steps.step import Step

PARAMS = Path("params.yaml")
SUITES, WAIVERS, REPORTS = (Path("curation", name) for name in ("suites", "waivers", "reports"))
COMMON_SUITE = SUITES / "every-dataset.json"

# DVC pastes a name into a shell command unquoted, and reads a dot in it as nesting.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")

Sections = dict[str, dict[str, dict[str, Any]]]


@dataclass(frozen=True)
class Entry:
    """One DVC stage."""

    verb: str
    name: str
    stage: str
    step: Step
    out: Path
    mends: bool = False  # it may read a dataset that failed its audit
    mended_by: tuple[str, ...] = ()  # of an audit: its dataset's readers, if all of them mend it

    def deps(self) -> list[Path]:
        """The inputs that dvc.yaml lists."""
        links = VERBS[self.verb].links.values() if self.verb in VERBS else ()
        listed = {"path", "dataset", "suite", *(link.field for link in links)}
        return [path for field, path, _ in self.step.inputs() if field in listed]

    def unlisted_inputs(self) -> list[tuple[str, Path, Kind | None]]:
        """The inputs that DVC knows nothing of."""
        deps = [path.resolve() for path in self.deps()]
        inputs = self.step.inputs()
        return [found for found in inputs if not any(map(found[1].resolve().is_relative_to, deps))]


def read_sections() -> Sections:
    """The entries of each verb, as written."""
    try:
        document = YAML(typ="safe", pure=True).load(PARAMS) or {}
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise EyesetError(
            f"{PARAMS}{f', line {mark.line + 1}' if mark else ''}: {problem}."
        ) from None
    sections: Sections = {verb: {} for verb in VERBS}
    owners = {COMMON_SUITE.stem: "the suite that every dataset shares"}
    for verb, section in _mapping(document, str(PARAMS)).items():
        if verb not in VERBS:
            raise EyesetError(f"{PARAMS} has an unknown section `{verb}`. {suggest(verb, VERBS)}")
        for name, entry in _mapping(section, f"{PARAMS}: {verb}").items():
            where = f"{PARAMS}: {verb}.{name}"
            if not _NAME.fullmatch(name):
                raise EyesetError(f"{where}: a name may hold only letters, digits, - and _.")
            place = name.casefold() if verb in DATASET_VERBS else f"{VERBS[verb].folder}/{name}"
            if owners.setdefault(place.casefold(), f"{verb}.{name}") != f"{verb}.{name}":
                raise EyesetError(f"{where} has the same name as {owners[place.casefold()]}.")
            sections[verb][name] = _mapping(entry, where)
    return sections


def all_entries(sections: Sections) -> list[Entry]:
    """Every stage but `plan`. The problems of all entries are reported together."""
    entries, problems = [], []
    for verb, section in sections.items():
        for name in section:
            try:
                entries.append(entry_for(sections, verb, name))
            except EyesetError as error:
                problems.append(str(error))
            if verb in DATASET_VERBS:
                entries.append(entry_for(sections, "audit", name))
    if problems:
        raise EyesetError("\n".join(problems))
    return entries


def entry_for(sections: Sections, verb: str, name: str) -> Entry:
    if verb == "audit":
        maker = _verb_of(sections, name, DATASET_VERBS, "audit")
        waivers = WAIVERS / f"{name}.csv"
        given = {
            "dataset": Path("datasets", name),
            "suite": (COMMON_SUITE, *(SUITES / f"{n}.json" for n in _mended(sections, name))),
            "waivers": waivers if waivers.exists() else None,
        }
        audit = configured(step_named(verb), given, str)
        stage, menders = f"audit-{maker}@{name}", _menders(sections, name)
        return Entry(verb, name, stage, audit, REPORTS / name, mended_by=menders)
    if verb not in VERBS:
        raise EyesetError(f"There is no verb `{verb}`. {suggest(verb, VERBS)}")
    _verb_of(sections, name, (verb,), verb)

    where, values = f"{PARAMS}: {verb}.{name}", dict(sections[verb][name])
    kind = _step_of(verb, values.pop("use", None), where)
    mends = values.pop("mends", False)
    if mends is not False and (mends is not True or kind.use not in MENDERS):
        raise EyesetError(f"{where}.mends can only be `true`, and only for {', '.join(MENDERS)}.")
    linked: dict[str, list[Path]] = {}
    for key, link in VERBS[verb].links.items():
        if key not in values:
            raise EyesetError(f"{where} needs `{key}`: the name of another entry.")
        other = str(values.pop(key))
        folder = VERBS[_verb_of(sections, other, link.verbs, f"{where}.{key}")].folder
        linked.setdefault(link.field, []).append(Path(folder, other))
    if reserved := sorted({*values} & {*linked, "dry_run"}):
        raise EyesetError(f"{where}.{reserved[0]} is for the command line, not for {PARAMS}.")
    for field, paths in linked.items():
        several = get_origin(kind.model_fields[field].annotation) is tuple
        values[field] = paths if several else paths[0]
    step = configured(kind, values, lambda key: f"{where}.{key}".removesuffix("."))
    for field, path, _ in step.inputs():
        if "\0" in str(path):  # as "raw\001" is, to YAML
            raise EyesetError(
                f"{where}.{field} is not a path. Write a backslash in 'single quotes'."
            )
    return Entry(verb, name, f"{verb}@{name}", step, Path(VERBS[verb].folder, name), mends)


def _mended(sections: Sections, name: str) -> list[str]:
    """The datasets that `name` mends, and then itself. It must meet all their suites."""
    names = [name]
    while (entry := sections["derive"].get(names[0], {})).get("mends"):
        if (source := str(entry.get("from"))) in names:
            break
        names.insert(0, source)
    return names


def _menders(sections: Sections, name: str) -> tuple[str, ...]:
    readers = [
        (reader, entry.get("mends"))
        for verb, section in sections.items()
        for reader, entry in section.items()
        for key, link in VERBS[verb].links.items()
        if link.verbs == DATASET_VERBS and str(entry.get(key)) == name
    ]
    return tuple(reader for reader, _ in readers) if all(m for _, m in readers) else ()


def _step_of(verb: str, use: object, where: str) -> type[Step]:
    base = VERBS[verb].kind
    if base and use is None:
        raise EyesetError(f"{where} needs `use`: the name of a step.")
    try:
        step = step_named(use_under(verb, str(use or verb)))
    except EyesetError as error:
        raise EyesetError(f"{where}.use: {error}") from None
    if not issubclass(step, base or step_named(verb)):
        homes = [v for v, rule in VERBS.items() if issubclass(step, rule.kind or step_named(v))]
        advice = f" Put it under `{homes[0]}`." if homes else ""
        raise EyesetError(f"{where} cannot use `{use}`.{advice}")
    return step


def _verb_of(sections: Sections, name: str, verbs: tuple[str, ...], where: str) -> str:
    names = {other: verb for verb in verbs for other in sections[verb]}
    if name not in names:
        what = "dataset" if verbs == DATASET_VERBS else f"entry under `{verbs[0]}`"
        raise EyesetError(f"{where}: there is no {what} named `{name}`. {suggest(name, names)}")
    return names[name]


def _mapping(value: object, where: str) -> dict[str, Any]:
    if value is None:
        raise EyesetError(f"{where} has nothing under it, which DVC refuses. Delete the line.")
    if not isinstance(value, Mapping):
        raise EyesetError(f"{where} should hold `name: value` pairs, not {value!r}.")
    return {str(key): item for key, item in value.items()}
