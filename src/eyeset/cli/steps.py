"""A step's fields as a command's arguments and options."""

import inspect
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic.fields import FieldInfo

from eyeset.cli.printing import answer, json_flag
from eyeset.cli.workers import running_on, where_to_run
from eyeset.pipeline.parameters import configured
from eyeset.pipeline.registry import step_named
from eyeset.steps.step import Input

_METAVARS = {int: "N", float: "X", Path: "PATH"}


def command_for(use: str) -> click.Command:
    kind = step_named(use)
    inputs = kind.input_fields()

    @click.command(use, help=inspect.getdoc(kind))
    @click.option("--out", type=Path, help=f"Folder to write the {kind.makes} to.")
    @where_to_run
    @json_flag
    @click.pass_context
    def command(
        context: click.Context,
        /,
        out: Path | None,
        workers: int | None,
        scheduler: str | None,
        as_json: bool,
        **typed: Any,
    ) -> int:
        given = {
            name: value
            for name, value in typed.items()
            if context.get_parameter_source(name) is not ParameterSource.DEFAULT
        }
        step = configured(kind, given, lambda name: _spelt(name, inputs.get(name)))
        if out is None and step.needs_out():
            context.fail(f"Say where the {kind.makes} goes, with --out PATH.")
        with running_on(workers, scheduler):
            outcome = step.run(out)
        wrote = f"\nWrote {out}" if out and out.exists() and not getattr(step, "dry_run", 0) else ""
        answer(outcome.text + wrote, outcome.facts(), as_json)
        return 0 if outcome.passed else 1

    command.params[:0] = [
        _parameter(name, info, inputs.get(name)) for name, info in kind.model_fields.items()
    ]
    return command


def _spelt(name: str, marker: Input | None) -> str:
    return (marker and marker.argument) or (name and f"--{name.replace('_', '-')}")


def _parameter(name: str, info: FieldInfo, marker: Input | None) -> click.Parameter:
    """Values stay text: the step converts and checks them, as it does for params.yaml."""
    annotation = _bare(info.annotation)
    parts = get_args(annotation) if get_origin(annotation) is tuple else (annotation,)
    repeatable = parts[-1] is Ellipsis
    if marker and marker.argument:
        metavar = marker.argument + ("..." if repeatable else "")
        return click.Argument([name], True, nargs=-1 if repeatable else 1, metavar=metavar)

    flag, words = _spelt(name, None), info.description or ""
    if annotation is bool:
        flags = f"{flag}/--no-{flag[2:]}" if info.default else flag
        return click.Option([flags, name], is_flag=True, default=info.default, help=words)
    if not info.is_required() and info.default not in (None, (), ""):
        shown = info.default if isinstance(info.default, tuple) else (info.default,)
        words += f"  [default: {' '.join(map(str, shown))}]"
    singles = parts[:1] if repeatable else parts
    return click.Option(
        [flag, name],
        required=info.is_required(),
        multiple=repeatable,
        nargs=len(singles),
        metavar=" ".join(_metavar(_bare(part)) for part in singles),
        help=words,
    )


def _bare(annotation: Any) -> Any:
    """A type without its constraints and its `| None`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def _metavar(annotation: Any) -> str:
    if get_origin(annotation) is Literal:
        return f"[{'|'.join(map(str, get_args(annotation)))}]"
    return _METAVARS.get(annotation, "TEXT")
