"""The command line of `make bench`."""

import signal
import sys
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed import page
from benchmarks.speed.bench import HOME, Bench
from benchmarks.speed.case import Case
from benchmarks.speed.coverage import without_a_case
from benchmarks.speed.results import run_cases, saved
from benchmarks.speed.sections import SECTIONS, TABLES


def names_of(cases: Iterable[Case]) -> set[str]:
    return {case.name for case in cases}


def chosen(names: tuple[str, ...]) -> list[Case]:
    """The cases of the named sections, and those whose own names hold one of `names`."""
    every = {case.name: case for table in TABLES for case in table.cases}
    wanted = set() if names else set(every)
    for name in names:
        found = names_of(case for table in SECTIONS.get(name, ()) for case in table.cases)
        found = found or {other for other in every if fnmatch(other, f"*{name}*")}
        if not found:
            raise click.UsageError(f"No section or case is called `{name}`. See --list.")
        wanted |= found
    return [case for name, case in every.items() if name in wanted]


@click.command(epilog=f"Sections: {', '.join(SECTIONS)}.")
@click.argument("names", nargs=-1)
@click.option("--quick", is_flag=True, help="Tiny sizes, to check that every case runs.")
@click.option("--list", "listing", is_flag=True, help="Only name the cases.")
@click.option("--missing", is_flag=True, help="Only run what has no result yet, or failed.")
@click.option("--page", "to_page", is_flag=True, help="Write the tables into docs/speed.md.")
@click.option(
    "--home",
    type=Path,
    default=HOME,
    help="Where peers, inputs and results are kept: EYESET_BENCH_HOME, or .bench_cache.",
)
@click.option("--results", type=Path, help="The file of results, if not the one in --home.")
def main(
    names: tuple[str, ...],
    quick: bool,
    listing: bool,
    missing: bool,
    to_page: bool,
    home: Path,
    results: Path | None,
) -> None:
    """Time eyeset. NAMES are sections, or parts of cases' names; with none, all is run."""
    cases, home = chosen(names), home.absolute()
    if listing:
        click.echo("\n".join(case.name for case in cases))
        return
    home.mkdir(parents=True, exist_ok=True)
    path = results or home / ("quick.json" if quick else "results.json")
    done = {name for name, facts in saved(path).items() if missing and "error" not in facts}
    with TemporaryDirectory(prefix="scratch-", dir=home) as scratch:
        bench = Bench(home, Path(scratch), quick)
        failed = run_cases([case for case in cases if case.name not in done], bench, path)

    for table in TABLES:
        if names_of(table.cases) & names_of(cases) and (text := table.markdown(saved(path))):
            click.echo(f"\n{table.name}\n\n{text}", nl=False)
    if to_page and not quick:
        page.PAGE.write_text(page.filled(page.PAGE.read_text(), TABLES, saved(path)))
    if problems := [f"{name} failed." for name in failed] + without_a_case():
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too clears up
    main()
