"""The entry point. A step's module is imported only when its command is run."""

import gc
import json
import os
import re
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import click

from eyeset.cli import catalog, workspace
from eyeset.datasets.interrupts import insistent
from eyeset.errors import EyesetError, suggest
from eyeset.pipeline.registry import listings, use_under

_NO_TELEMETRY = {
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
_INTERRUPTED, _LAST_SECONDS = 130, 1.0
# As torch, OpenCV, DuckDB and Python's threads say it.
_NO_MEMORY = re.compile(
    r"(?i)can(not|'t) allocate memory|out of memory|insufficient memory|can't start new thread"
)


class StepGroup(click.Group):
    """A group that also offers steps: the fitting ones, or all the others."""

    def __init__(self, *args: Any, fitting: bool = False, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fitting = fitting

    def steps(self) -> dict[str, str]:
        own = (item for item in listings().items() if item[1].is_fit == self.fitting)
        return {use.removeprefix(f"{self.name}-"): step.summary for use, step in own}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *self.steps()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        if cmd_name not in self.steps() and "." not in cmd_name:
            ctx.fail(f"No such command `{cmd_name}`. {suggest(cmd_name, self.list_commands(ctx))}")
        from eyeset.cli.steps import command_for

        return command_for(use_under(str(self.name), cmd_name))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own = {name: command.get_short_help_str(80) for name, command in self.commands.items()}
        with formatter.section("Commands"):
            formatter.write_dl(sorted((own | self.steps()).items()))


@click.group(cls=StepGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eyeset")
def eyeset() -> None:
    """Build, audit and version eye-image datasets.

    Start with `eyeset init DIR` and `dvc repro`, or run any step on plain paths.
    """


@eyeset.group(cls=StepGroup, fitting=True)
def fit() -> None:
    """Fit a generator to a dataset."""


for _command in (
    workspace.init,
    workspace.status,
    workspace.info,
    workspace.stage,
    *catalog.COMMANDS,
):
    eyeset.add_command(_command)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0 when done, 1 for a failed audit or gate, 2 for bad input.

    With no `arguments` it is the whole process, and takes charge of Ctrl-C.
    """
    os.environ.update(_NO_TELEMETRY)
    # Torch's idle threads spin by default, which makes training several times slower when
    # anything else wants the cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "500")
    if arguments is not None:
        return _answered(arguments, nullcontext())
    sys.unraisablehook = _unless_echo
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    status = _answered(sys.argv[1:], insistent())
    gc.freeze()  # or the exit would search them all once more
    # Python waits for every thread before it exits, and one may be deep in a long task.
    if status == _INTERRUPTED:
        deadline = threading.Timer(_LAST_SECONDS, os._exit, [status])
        deadline.daemon = True
        deadline.start()
    return status


def _unless_echo(ignored: "sys.UnraisableHookArgs") -> None:
    """A file that is dropped on a full disk fails again as it closes. That is said only once."""
    if not issubclass(ignored.exc_type, OSError | KeyboardInterrupt):
        sys.__unraisablehook__(ignored)


def _answered(arguments: Sequence[str], hearing: AbstractContextManager[None]) -> int:
    """The command's status, with any failure that a user can act on put in a few words."""
    try:
        with hearing, warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {text}", err=True)
            return eyeset.main(arguments, "eyeset", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except (Exception, KeyboardInterrupt) as error:
        if not (explained := _explained(error)):
            raise
        message, status = explained
    click.echo(f"{click.style('Error:', fg='red', bold=True)} {message}", err=True)
    if "--json" in arguments:
        with suppress(OSError):  # the failure may be that stdout is full
            click.echo(json.dumps({"error": message}))
    return status


def _explained(error: BaseException) -> tuple[str, int] | None:
    """None for a fault in eyeset itself, whose traceback is worth showing."""
    if isinstance(error, click.Abort | KeyboardInterrupt):
        return "Interrupted. Nothing is lost: run the same command to finish.", _INTERRUPTED
    if isinstance(error, click.ClickException):
        return error.format_message(), 2
    if isinstance(error, EyesetError):
        return str(error), error.exit_status
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return "Out of memory. Try fewer --workers, or a smaller size or batch.", 2
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}." if error.filename else f"{cause}.", 2
    return None
