"""What a dataset must be before it is released. Paths are relative to the workspace."""

from pathlib import Path

from eyeset.catalog import wording
from eyeset.catalog.outputs import manifests_in
from eyeset.catalog.records import Version
from eyeset.catalog.remote import Remote
from eyeset.datasets.dataset import Dataset
from eyeset.datasets.manifest import FILE_NAME, UNSTATED
from eyeset.datasets.people import OPAQUE
from eyeset.datasets.summary import summarise
from eyeset.errors import EyesetError, GateError, some, suggest
from eyeset.pipeline import withdrawals
from eyeset.pipeline.entries import read_sections
from eyeset.pipeline.git import git
from eyeset.pipeline.stages import require_audit
from eyeset.pipeline.status import stale_stages
from eyeset.pipeline.verbs import DATASET_VERBS

# What a rebuild reads, and so must be in git even if it is new.
_RECIPE = ("dvc.yaml", "dvc.lock", "params.yaml", "fingerprints.json", "curation/", ".dvc/config")


def require_ready(name: str) -> str:
    """Refuse a dataset that is stale, unaudited or uncommitted. Returns its stage."""
    sections = read_sections()
    stages = {other: f"{verb}@{other}" for verb in DATASET_VERBS for other in sections[verb]}
    if name not in stages:
        raise EyesetError(f"params.yaml has no dataset `{name}`. {suggest(name, stages)}")
    stale, folder = stale_stages(), Path("datasets", name)
    if reasons := stale.get(stages[name]):
        raise GateError(f"{name} is stale: {'; '.join(reasons)}. Run `dvc repro`, and commit.")
    withdrawals.require_consent(folder, withdrawals.everyone())
    require_audit(folder)
    if reasons := stale.get(f"audit-{stages[name]}"):
        raise GateError(f"The audit of {name} is stale: {'; '.join(reasons)}. Run `dvc repro`.")
    if changed := _uncommitted():
        raise GateError(
            f"There are uncommitted changes to {some(changed)}. Commit them, so that the tag "
            f"names what built {name}."
        )
    return stages[name]


def _uncommitted() -> list[str]:
    status = git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    entries = [(line[:2], line[3:]) for line in status.decode().split("\0") if line]
    return [
        path
        for state, path in entries
        if (state != "??" or path.startswith(_RECIPE)) and not path.startswith("releases/")
    ]


def require_licence(version: Version) -> None:
    if UNSTATED in version.dataset.licence or not version.dataset.licence:
        everything = (version.dataset, *version.ancestors)
        sources = [o.name for o in everything if o.step == "ingest" and UNSTATED in o.licence]
        raise GateError(
            f"{version.name} comes from real people, and the licence of "
            f"{some(sources) or 'a source'} is not stated. Give its `ingest` entry a `licence`, "
            "and run `dvc repro`."
        )


def disclosure(version: Version, remote: Remote) -> str:
    """All that a release would let out, for its owner to confirm."""
    dataset = Dataset(Path(version.dataset.place))
    columns = {name: dataset.table[name] for name in dataset.table.column_names}
    texts = [
        (name, some(values, 3))
        for name, column in columns.items()
        if column.type == "string" and not name.endswith("_sha256")
        if (values := column.drop_null().unique().to_pylist())
    ]
    others = [name for name, column in columns.items() if column.type != "string"]
    fitted_on = dataset.manifest.fitted_on.subjects
    rows = [
        ("licence", ", ".join(version.dataset.licence)),
        ("files", f"{some(version.files, 8)} ({wording.size(version.size)})"),
        *texts,
        ("other columns", some(others, 40)),
        ("rejected files", some(dataset.rejected["source"], 3)),
        ("fitted on", some(subject for ids in fitted_on.values() for subject in ids)),
    ]
    recipes = [
        (o.place, wording.parameters(o.recipe)) for o in (version.dataset, *version.ancestors)
    ]
    lines = [
        f"{version.reference} shows real people, or is derived from them.",
        f"{remote.url} would get {summarise(version.dataset.counts)}",
        wording.table([row for row in rows if row[1]], "  "),
        "Git would get its card, with its counts, its audit's totals and these recipes:",
        wording.table(recipes, "  "),
    ]
    populations = {*filter(None, dataset.column("population")), *fitted_on}
    if not all(OPAQUE in population for population in populations):
        lines.append(
            "Its ids, subjects and file names are the source's own. If they hold names, release "
            f"a `derive` entry of {{use: pseudonymize, from: {version.name}}} instead."
        )
    if naming := _naming_people():
        lines.append(
            f"Whoever can read the git repository also sees subject ids in {some(naming)}."
        )
    return "\n".join(lines)


def _naming_people() -> list[str]:
    """The manifests in git that list real people by their source's own ids."""
    tracked = git("ls-files", "-z").decode().split("\0")
    return [
        path
        for place, manifest in manifests_in(Path()).items()
        if (path := f"{place}/{FILE_NAME}") in tracked and manifest.real
        if not all(OPAQUE in population for population in manifest.fitted_on.subjects)
    ]
