"""Whether the cases reach all that eyeset offers."""

import click

import eyeset
from benchmarks.speed.jobs import JOBS
from benchmarks.speed.programs.calls import CALLS
from benchmarks.speed.sections.catalog import LINES
from eyeset.cli import main


def without_a_case() -> list[str]:
    timed = {job.command for job in JOBS.values()} | {line.split()[0] for line in LINES}
    called = {name for names in CALLS for name in names.split()}
    missing = [f"eyeset {name}" for name in sorted(_commands(main.eyeset) - timed)]
    return [f"`{name}` has no case." for name in (*missing, *sorted(_calls() - called))]


def _commands(group: click.Group, prefix: str = "") -> set[str]:
    names = {prefix + name for name in group.list_commands(click.Context(group))}
    for name, inner in group.commands.items():
        if isinstance(inner, click.Group):
            names = names - {name} | _commands(inner, f"{name} ")
    return names


def _calls() -> set[str]:
    """The package's functions and classes. Dataset and Sample stand for their methods."""
    kinds = eyeset.Dataset, eyeset.Sample
    return {*eyeset.__all__} - {"EyesetError", *(kind.__name__ for kind in kinds)} | {
        f"{kind.__name__}.{name}"
        for kind in kinds
        for name, member in vars(kind).items()
        if hasattr(member, "__get__") and not name.startswith("_") and name[0].islower()
    }
