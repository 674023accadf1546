"""One hash for each stage, of what DVC cannot see: its code, and inputs beyond its `deps`."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from eyeset.datasets.manifest import FILE_NAME, Manifest, file_digest, files_in
from eyeset.pipeline import withdrawals
from eyeset.pipeline.entries import Entry
from eyeset.steps.step import Step

FILE = Path("fingerprints.json")

Fingerprints = dict[str, dict[str, str]]


def fingerprints(entries: Sequence[Entry]) -> Fingerprints:
    """By verb and name."""
    audits = {entry.out.resolve(): entry for entry in entries if entry.verb == "audit"}
    found: Fingerprints = {}
    for entry in entries:
        parts = [code_fingerprint(type(entry.step)), *_other_inputs(entry, audits), *_rules(entry)]
        found.setdefault(entry.verb, {})[entry.name] = _digest(part.encode() for part in parts)
    return found


@cache
def code_fingerprint(step: type[Step]) -> str:
    """A hash of the step's module, and of all that it imports from eyeset and its own package."""
    return _digest(path.read_bytes() for path in source_files(step))


def source_files(step: type[Step]) -> list[Path]:
    roots = frozenset(_root_of(name) for name in ("eyeset", step.__module__.partition(".")[0]))
    seen: dict[str, Path] = {}
    waiting = [step.__module__]
    while waiting:
        name = waiting.pop()
        if name not in seen and (path := _file_of(name, roots)):
            seen[name] = path
            waiting += _imports(name, path)
    return [file for name in sorted(seen) for file in (seen[name], *_data_files(seen[name]))]


def _root_of(package: str) -> tuple[str, Path]:
    path = Path(sys.modules[package].__file__ or "")
    return package, path.parents[1] if path.name == "__init__.py" else path.parent


@cache
def _file_of(module: str, roots: frozenset[tuple[str, Path]]) -> Path | None:
    if root := dict(roots).get(module.partition(".")[0]):
        base = root.joinpath(*module.split("."))
        return next(filter(Path.is_file, (base.with_suffix(".py"), base / "__init__.py")), None)
    return None


@cache
def _imports(module: str, path: Path) -> list[str]:
    """Every name that might be a module, imports inside functions included."""
    is_package = path.name == "__init__.py"
    package = module if is_package else module.rpartition(".")[0]
    # A package that is imported as a whole finds its members when it runs.
    names = [f"{module}.{member.stem}" for member in path.parent.glob("[!_]*.py") if is_package]
    for node in _statements(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
            origin = ".".join(filter(None, (anchor, node.module)))
            for alias in node.names:
                member = f"{origin}.{alias.name}"
                names.append(member if _is_module(member) else origin)
    return names


def _is_module(name: str) -> bool:
    package = name.partition(".")[0]
    imported = getattr(sys.modules.get(package), "__file__", None)
    return bool(imported and _file_of(name, frozenset([_root_of(package)])))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but without the time that expressions would take."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


@cache
def _data_files(module: Path) -> list[Path]:
    """Templates and the like: files beside a module that it names, and models by their manifest."""
    source = module.read_text(encoding="utf-8")
    named = (path for path in sorted(module.parent.iterdir()) if f'"{path.name}"' in source)
    files = (path / FILE_NAME if path.is_dir() else path for path in named)
    return [path for path in files if path.suffix != ".py" and path.is_file()]


def _other_inputs(entry: Entry, audits: Mapping[Path, Entry]) -> Iterator[str]:
    """What a stage reads beyond its `deps`, such as a second folder of masks."""
    for _, path, kind in entry.unlisted_inputs():
        if audit := audits.get(path.resolve()):
            # The report may be rewritten later in this run, so what decides it stands for it.
            yield code_fingerprint(type(audit.step))
            files = (file for _, file, _ in audit.step.inputs() if file.is_file())
            yield from map(file_digest, files)
        elif kind or path.is_file():
            yield Manifest.read(path, kind).digest if kind else file_digest(path)
        else:
            # Sizes and times keep planning quick. A needless rerun gives the same bytes.
            for name in files_in(path):
                status = (path / name).stat() if (path / name).exists() else None
                yield f"{name} {status and (status.st_size, status.st_mtime_ns)}"


def _rules(entry: Entry) -> Iterator[str]:
    """What else the workspace holds a stage to: withdrawals, and the suites of what it mends."""
    if entry.verb in ("source", "ingest"):  # the rest follow, if these change
        marks = withdrawals.everyone()
        yield from sorted(marks.people | marks.images)
    if entry.verb == "audit":
        suites = [path for field, path, _ in entry.step.inputs() if field == "suite"]
        yield from (file_digest(path) for path in suites[1:-1] if path.is_file())
        yield from entry.mended_by


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
