"""The catalog's answers, worded for a terminal."""

from collections.abc import Iterator, Sequence

from eyeset.catalog import wording
from eyeset.catalog.diff import Cause, Difference
from eyeset.catalog.distributions import Distribution
from eyeset.catalog.lineage import Lineage
from eyeset.catalog.records import Output, Version
from eyeset.catalog.samples import History
from eyeset.catalog.withdraw import Account
from eyeset.errors import counted, some


def listing(versions: Sequence[Version]) -> str:
    rows = [("NAME", "VERSION", "ROWS", "SIZE", "ORIGINS", "SENSORS", "LICENCE", "STATE")]
    for version in versions:
        counts = version.dataset.counts
        rows.append(
            (
                version.name,
                version.version or "workspace",
                f"{counts['rows']:,}",
                wording.size(version.size),
                ", ".join(counts["origins"]),
                some(counts["sensors"], 3),
                ", ".join(version.dataset.licence),
                version.state,
            )
        )
    return wording.table(rows) if versions else "No datasets were found."


def difference(found: Difference, before: str, after: str) -> str:
    lines = [
        f"{before} -> {after}: {found.added:,} added, {found.removed:,} removed, "
        f"{found.changed:,} changed, {found.unchanged:,} unchanged."
    ]
    counts = {"added": found.added, "removed": found.removed, **found.changes}
    rows = [
        (kind, f"{count:,}", ", ".join(found.examples[kind][:3]) + ", ..." * (count > 3))
        for kind, count in counts.items()
        if count
    ]
    columns = [
        ("changed", wording.tally(found.columns)),
        ("added", ", ".join(found.columns_added)),
        ("removed", ", ".join(found.columns_removed)),
    ]
    shifts = [
        (s.distribution.column, f"{s.distance:.0%}", moved(s.distribution)) for s in found.shifts
    ]
    causes = [(cause.output, caused(cause)) for cause in found.parameters]
    causes += [
        (place, "the same parameters, so its inputs or code changed") for place in found.unexplained
    ]
    for title, table in (
        ("Rows", rows),
        ("Columns", [row for row in columns if row[1]]),
        ("Shifts", shifts),
        ("Causes", causes),
    ):
        if table:
            lines += [title, wording.table(table, "  ")]
    return "\n".join(lines)


def moved(distribution: Distribution) -> str:
    if distribution.kind == "histogram":
        return "mean " + " -> ".join(map(wording.value, distribution.means))
    old, new = ([count / max(sum(c), 1) for count in c] for c in distribution.counts)
    shares = sorted(
        zip(distribution.labels, old, new, strict=True), key=lambda s: -abs(s[1] - s[2])
    )
    return ", ".join(f"{label} {was:.0%} -> {now:.0%}" for label, was, now in shares[:3])


def caused(cause: Cause) -> str:
    if cause.parameter:
        return (
            f"{cause.parameter}: {wording.setting(cause.before)} -> {wording.setting(cause.after)}"
        )
    recipe = dict(cause.after or cause.before)
    step = f"{recipe.pop('use')} ({wording.parameters(recipe)})".removesuffix(" ()")
    return f"{'a new step' if cause.after else 'no longer a step'}: {step}"


def family(lineage: Lineage, output: Output) -> str:
    def tree(upward: bool) -> Iterator[tuple[str, str, str]]:
        for depth, other in lineage.walk(output, upward):
            yield "  " * depth + lineage.label(other), other.step, other.path or ""

    lines = [
        f"{lineage.label(output)}: made by {output.step}" + f" of {output.path}" * bool(output.path)
    ]
    if lost := len({parent.digest for parent in output.parents}) - len(lineage.parents(output)):
        lines.append(f"{counted(lost, 'input')} of it has since been rebuilt or removed.")
    for title, rows in (("Made from", [*tree(True)]), ("Used by", [*tree(False)])):
        lines += [title, wording.table(rows)] if rows else []
    return "\n".join(lines)


def history(sample: History) -> str:
    lines = []
    for title, rows in (("Came from", sample.origins), ("Went into", sample.offspring)):
        table = [(row.dataset, row.id, row.step, row.split or "") for row in rows]
        lines += [title, wording.table(table, "  ")] if rows else []
    if sample.learners:
        lines.append(f"In the training split of {some(sample.learners, 20)}")
    made = f"It has no source file: {sample.origins[-1].step} made it."
    return "\n".join([*lines, f"Source file: {sample.source}" if sample.source else made])


def withdrawal(account: Account, subject: str) -> str:
    rows = [
        (item.kind, item.name, item.how + f" in {counted(item.rows or 0, 'row')}" * bool(item.rows))
        for item in account.affected
    ]
    lines = [f"{subject}, of {some(account.populations)}:"]
    lines.append(wording.table(rows, "  ") or "  Nothing holds them any more.")
    if account.objects:
        total = wording.size(sum(stored.size for stored in account.objects))
        title = "Deleted from the remote" if account.deleted else "To delete from the remote"
        lines.append(f"{title} ({counted(len(account.objects), 'object')}, {total}):")
        lines.append(wording.table([(o.address, o.file) for o in account.objects], "  "))
    if account.kept_objects:
        lines.append(f"Kept, for versions without them: {counted(account.kept_objects, 'object')}.")
    for name, problem in account.unchecked.items():
        lines.append(f"Cannot tell whom {name} holds. {problem} Mend it, and withdraw again.")
    if not account.recorded:
        return "\n".join([*lines, "Nothing was changed."])
    todo = [f"  {step}" for step in _next_steps(account)]
    return "\n".join([*lines, "The withdrawal is committed." + " Next:" * bool(todo), *todo])


def _next_steps(account: Account) -> Iterator[str]:
    if account.releases:
        yield "`git push --follow-tags`, so that other teams' pulls are refused"
    if any(item.kind not in ("release", "pushed") for item in account.affected):
        yield "`dvc repro`, to rebuild without them; then `dvc gc --workspace`, to drop old builds"
    if account.orphans:
        yield f"delete what params.yaml no longer builds: {', '.join(account.orphans)}"
    if account.source_files:
        yield f"delete their images, and any masks of them: {some(account.source_files)}"
    if account.objects and not account.deleted:
        yield "run this again with --confirm-delete, to delete those objects"
