"""The commands that are not steps, in a workspace that has released one dataset."""

from functools import partial

from benchmarks.speed import wording
from benchmarks.speed.bench import Bench
from benchmarks.speed.case import Case, Facts, Row, Table
from benchmarks.speed.inputs import SMALL, TINY, Eyes
from benchmarks.speed.workspaces import NAME, RELEASE, VERSION, released, serving

SIZES = (SMALL * 1000, TINY * 100_000)
LINES = (
    "--help",
    "init DIR",
    "stage plan",
    "status",
    f"info datasets/{NAME}",
    f"release {NAME} {VERSION}",
    f"pull {RELEASE} --repo . --out DIR",
    f"pull {RELEASE} --repo . --where subject='SUBJECT'",
    "list",
    f"lineage {NAME}",
    f"diff {NAME} {RELEASE}",
    "withdraw SUBJECT --dry-run",
    "serve",
)


def _measure(line: str, eyes: Eyes, bench: Bench) -> Facts:
    workspace = bench.shared(released, bench.sized(eyes))
    if line.startswith("release"):
        return workspace.release.usage
    if line == "serve":
        with serving(bench, workspace.path) as (server, client):
            client.get(f"/datasets/{NAME}/rows").raise_for_status()
            return server.interrupt().usage
    subject = bench.inputs.open(bench.sized(eyes)).column("subject")[-1]
    words = line.replace("SUBJECT", subject).split()
    command = "eyeset", *(bench.folder() / "new" if word == "DIR" else word for word in words)
    return bench.run(*command, inside=workspace.path).usage


def _case(line: str, eyes: Eyes) -> Case:
    name = line.split()[0].strip("-") + "-where" * ("--where" in line)
    return Case(f"catalog/{name}/{eyes.name}", partial(_measure, line, eyes))


TABLE = Table(
    "catalog",
    ["command", *map(str, SIZES)],
    [
        Row(
            [f"`{line}`"],
            [_case(line, eyes) for eyes in SIZES],
            lambda *runs: map(wording.usage, runs),
        )
        for line in LINES
    ],
)
