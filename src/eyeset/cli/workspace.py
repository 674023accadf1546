"""The commands that are not steps."""

from pathlib import Path

import click

from eyeset.cli.printing import answer, json_flag
from eyeset.cli.workers import running_on, where_to_run


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@json_flag
def init(folder: Path, as_json: bool) -> None:
    """Make a workspace, with git and DVC set up."""
    from eyeset.pipeline.workspace import create

    committed = create(folder)
    first_commit = "" if committed else " Commit its files before you use `dvc exp run`."
    text = f"Made a workspace in {folder}.{first_commit}\nNext: cd there and run `dvc repro`."
    answer(text, {"workspace": folder, "committed": committed}, as_json)


@click.command()
@json_flag
def status(as_json: bool) -> None:
    """Say which stages `dvc repro` would run, and why."""
    from eyeset.pipeline.status import stale_stages
    from eyeset.pipeline.workspace import entered

    with entered():
        stale = stale_stages()
    width = max(map(len, stale), default=0)
    lines = [f"{name:{width}}  {'; '.join(reasons)}" for name, reasons in stale.items()]
    text = "\n".join(lines) or "Everything is up to date."
    answer(text, {"up_to_date": not stale, "stale": stale}, as_json)


@click.command()
@click.argument("folder", metavar="DS", type=Path)
@click.option("--verify", is_flag=True, help="Check every file against its hash.")
@json_flag
def info(folder: Path, verify: bool, as_json: bool) -> None:
    """Describe a dataset, or any other output."""
    from eyeset.datasets.description import describe

    answer(*describe(folder, verify), as_json)


@click.command()
@click.argument("verb")
@click.argument("name", required=False)
@where_to_run
def stage(verb: str, name: str | None, workers: int | None, scheduler: str | None) -> int:
    """Run one entry of params.yaml, as dvc.yaml does."""
    from eyeset.pipeline.stages import plan, run_stage
    from eyeset.pipeline.workspace import entered

    with entered(), running_on(workers, scheduler):
        outcome = plan() if verb == "plan" else run_stage(verb, name or "")
    click.echo(outcome.text)
    return 0 if outcome.passed else 1
