"""The entry point. A step's module is imported only when its command is run."""

import json
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import click

from eyeset.cli import catalog, workspace
from eyeset.errors import EyesetError, suggest
from eyeset.pipeline.registry import listings, use_under

_NO_TELEMETRY = {
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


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
    """Run a command. Returns 0 when done, 1 for a failed audit or gate, 2 for bad input."""
    os.environ.update(_NO_TELEMETRY)
    # Torch's idle threads spin by default, which makes training several times slower when
    # anything else wants the cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "500")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {text}", err=True)
            return eyeset.main(arguments, "eyeset", standalone_mode=False) or 0
    except click.Abort:
        message, status = "Interrupted. Earlier outputs are unchanged.", 130
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        message, status = error.format_message(), 2
    except EyesetError as error:
        message, status = str(error), error.exit_status
    except OSError as error:
        message, status = (
            f"{error.filename}: {error.strerror}." if error.filename else f"{error}",
            2,
        )
    click.echo(f"{click.style('Error:', fg='red', bold=True)} {message}", err=True)
    if "--json" in arguments:
        click.echo(json.dumps({"error": message}))
    return status
