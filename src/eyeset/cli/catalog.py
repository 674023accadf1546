"""The commands that release, pull, find, compare and serve datasets."""

from pathlib import Path
from typing import Any

import click

from eyeset.cli.printing import answer, json_flag

repo_option = click.option(
    "--repo", metavar="URL", help="A git repository with releases, in place of this workspace."
)


@click.command()
@click.argument("name")
@click.argument("version")
@click.option("--confirm-real", is_flag=True, help="Publish data that comes from real people.")
@json_flag
def release(name: str, version: str, confirm_real: bool, as_json: bool) -> None:
    """Publish a dataset as a version that never changes.

    It must be up to date, committed, and have passed its audit. Its data goes to the default DVC
    remote, its card is committed, and NAME@vVERSION is tagged.
    """
    from eyeset.catalog import wording
    from eyeset.catalog.release import release
    from eyeset.pipeline.workspace import entered

    with entered():
        done = release(name, version, confirm_real)
    reference = done.version.reference
    pushed = f"{wording.size(done.bytes_pushed)} of {wording.size(done.version.size)}"
    lines = [
        *done.notes,
        f"{'Released' if done.is_new else 'Already released:'} {reference}. Pushed "
        f"{pushed} to {done.remote.url}.",
        f"Its card is {reference.folder}/README.md. To share it: git push --follow-tags",
    ]
    facts = {"tag": reference.tag, "bytes_pushed": done.bytes_pushed, "card": reference.folder}
    answer("\n".join(lines), done.version.brief() | facts, as_json)


@click.command()
@click.argument("reference", metavar="NAME@VERSION")
@repo_option
@click.option("--where", metavar="SQL", help="Fetch only the rows that meet this condition.")
@click.option("--out", type=Path, help="Folder to write it to. Otherwise it stays in the cache.")
@click.option(
    "--remote", metavar="URL", help="Where the data is, if not where the repository says."
)
@json_flag
def pull(
    reference: str,
    repo: str | None,
    where: str | None,
    out: Path | None,
    remote: str | None,
    as_json: bool,
) -> None:
    """Fetch a release, and check every byte. VERSION may be `latest`."""
    from eyeset.catalog import wording
    from eyeset.catalog.catalog import Catalog
    from eyeset.catalog.pull import pull
    from eyeset.datasets.summary import summarise

    pulled = pull(Catalog.at(repo), reference, out, where, remote)
    text = (
        f"{pulled.release.reference}: {summarise(pulled.manifest.counts)}\n"
        f"Licence: {', '.join(pulled.manifest.licence)}. Fetched "
        f"{wording.size(pulled.bytes_fetched)} of {wording.size(pulled.release.size)}.\n"
        f"It is in {pulled.folder}"
    )
    facts = {"path": pulled.folder, "bytes_fetched": pulled.bytes_fetched}
    answer(text, pulled.release.brief() | pulled.manifest.counts | facts, as_json)


@click.command("list")
@click.argument("words", nargs=-1)
@repo_option
@click.option("--origin", help="real, rendered, generated, augmented or hallucinated.")
@click.option("--sensor", help="Part of a sensor's name.")
@click.option("--licence", help="Part of a licence's name.")
@click.option("--min-rows", metavar="N", help="At least this many rows.")
@click.option("--max-rows", metavar="N", help="At most this many rows.")
@click.option("--min-size", metavar="SIZE", help="At least this large, such as 500MB.")
@click.option("--max-size", metavar="SIZE", help="At most this large.")
@json_flag
def list_datasets(words: tuple[str, ...], repo: str | None, as_json: bool, **given: Any) -> None:
    """List datasets and their releases, or search them for WORDS."""
    from eyeset.catalog import reports
    from eyeset.catalog.catalog import Catalog
    from eyeset.catalog.search import Search

    found = Search.of({"text": " ".join(words), **given}).over(Catalog.at(repo))
    answer(reports.listing(found), {"datasets": [version.brief() for version in found]}, as_json)


@click.command()
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@repo_option
@json_flag
def diff(before: str, after: str, repo: str | None, as_json: bool) -> None:
    """Compare two datasets: folders, names, or versions like eyes@1.2.0."""
    from eyeset.catalog import reports
    from eyeset.catalog.diff import Comparison
    from eyeset.catalog.sides import sides

    found = Comparison(*sides((before, after), repo)).difference
    answer(reports.difference(found, before, after), found.model_dump(mode="json"), as_json)


@click.command()
@click.argument("name")
@click.option("--sample", metavar="ID", help="Follow one row, back to its source file and onward.")
@repo_option
@json_flag
def lineage(name: str, sample: str | None, repo: str | None, as_json: bool) -> None:
    """Show what a dataset or model was made from, and what uses it."""
    from eyeset.catalog import reports
    from eyeset.catalog.catalog import Catalog
    from eyeset.catalog.lineage import Lineage
    from eyeset.catalog.samples import Genealogy

    graph = Lineage(Catalog.at(repo))
    output = graph.find(name)
    if sample is None:
        kin = graph.kin(output)
        answer(reports.family(graph, output), kin.model_dump(mode="json"), as_json)
    else:
        rows = Genealogy(graph)
        history = rows.history(*rows.locate(output, sample))
        answer(reports.history(history), history.model_dump(mode="json"), as_json)


@click.command()
@click.argument("subject")
@click.option("--population", multiple=True, help="Whose subject id it is, if several have it.")
@click.option("--dry-run", is_flag=True, help="Only list what holds them.")
@click.option("--confirm-delete", is_flag=True, help="Delete the listed objects from the remote.")
@json_flag
def withdraw(
    subject: str, population: tuple[str, ...], dry_run: bool, confirm_delete: bool, as_json: bool
) -> None:
    """Keep a person who withdrew consent out of every rebuild and pull.

    SUBJECT is a subject id or, where there are none, a row's id or source file.
    """
    from eyeset.catalog import reports
    from eyeset.catalog.withdraw import withdraw
    from eyeset.pipeline.workspace import entered

    with entered():
        account = withdraw(subject, population, dry_run, confirm_delete)
    answer(reports.withdrawal(account, subject), account.model_dump(mode="json"), as_json)


@click.command()
@repo_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="8000 by default; 0 takes a free one.",
)
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a token.")
@json_flag
def serve(repo: str | None, port: int, host: str, as_json: bool) -> None:
    """Browse datasets, lineage and results in a web page. It changes nothing.

    The token is EYESET_TOKEN. If one is needed and that is unset, one is made and printed.
    """
    from eyeset.catalog.service.server import serve

    serve(repo, host, port, lambda url: answer(f"Serving at {url}", {"url": url}, as_json))


COMMANDS = (release, pull, list_datasets, diff, lineage, withdraw, serve)
