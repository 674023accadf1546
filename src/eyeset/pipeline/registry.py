"""Finding steps by reading the source, so that listing them imports nothing."""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from eyeset.errors import EyesetError, suggest

if TYPE_CHECKING:
    from eyeset.steps.step import Step

_PACKAGE = Path(__file__).parents[1]


class Listing(NamedTuple):
    dotted_name: str
    summary: str
    is_fit: bool


@cache
def listings() -> dict[str, Listing]:
    """Every class in the package that sets `use`, by that name."""
    found = {}
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if b"\n    use = " not in source:
            continue
        module = ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)
        for node in ast.parse(source).body:
            if isinstance(node, ast.ClassDef) and (use := _use_of(node)):
                summary = (ast.get_docstring(node) or "").partition("\n")[0]
                is_fit = "Fit" in map(ast.unparse, node.bases)
                found[use] = Listing(f"{module}.{node.name}", summary, is_fit)
    return dict(sorted(found.items()))


def use_under(verb: str, name: str) -> str:
    """Under `fit`, `masks` is the step `fit-masks`."""
    return f"{verb}-{name}" if f"{verb}-{name}" in listings() else name


def step_named(use: str) -> "type[Step]":
    """One of eyeset's steps by its name, or another package's by its dotted name."""
    from eyeset.steps.step import Step

    if use not in listings() and "." not in use:
        raise EyesetError(f"There is no step `{use}`. {suggest(use, listings())}")
    module, _, name = (listings()[use].dotted_name if use in listings() else use).rpartition(".")
    try:
        step = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise EyesetError(f"Cannot load the step `{use}`: {error}.") from None
    if not (isinstance(step, type) and issubclass(step, Step)):
        raise EyesetError(f"`{use}` is not a subclass of eyeset.steps.step.Step.")
    return step


def _use_of(node: ast.ClassDef) -> str | None:
    for statement in node.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="use")], value=ast.Constant(value=str(use))):
                return use
    return None
