"""Following one person through every holding, whatever id they go by there."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from eyeset.catalog.holdings import Holding
from eyeset.datasets.consent import Marks
from eyeset.datasets.people import FRAME_DIGITS, UNNAMED
from eyeset.errors import EyesetError, some
from eyeset.pipeline.withdrawals import Withdrawal


@dataclass(frozen=True)
class Trace:
    marks: Marks
    rows: dict[Holding, pa.Table]  # theirs, in each dataset that has any
    affected: dict[Holding, str]  # and how


def identify(
    subject: str, wanted: Sequence[str], holdings: Sequence[Holding], earlier: Sequence[Withdrawal]
) -> tuple[Marks, list[str]]:
    """The marks and populations of a subject id, or else of the person in a row or a file."""
    for column in ("subject", "id", "source"):
        by_population: dict[str, Marks] = {}
        homes: dict[str, list[str]] = {}
        for holding in holdings:
            if holding.index is None:
                continue
            rows = holding.index.filter(pc.equal(holding.index[column], subject))
            populations = rows["population"].fill_null(UNNAMED)
            for population in populations.unique().to_pylist():
                own = Marks.of(rows.filter(pc.equal(populations, population)), holding.name)
                by_population[population] = by_population.get(population, Marks()) | own
                homes.setdefault(population, []).append(holding.label)
        if by_population:
            break
    # Once they are gone, their id must not be taken for somebody else's.
    for withdrawal in earlier:
        for population in withdrawal.populations:
            by_population[population] = by_population.get(population, Marks()) | withdrawal.marks
            homes.setdefault(population, []).append("an earlier withdrawal")
    chosen = [name for name in by_population if not wanted or name in wanted]
    marks = Marks()
    for name in chosen:
        marks |= by_population[name]
    if not wanted and not _one_person([by_population[name] for name in chosen]):
        listed = "; ".join(f"{name} (in {some(homes[name], 3)})" for name in chosen)
        raise EyesetError(
            f"`{subject}` is an id in several populations, which may be different people: "
            f"{listed}. Say whose with --population NAME, and repeat it if they are one person."
        )
    return marks, chosen


def _one_person(claims: list[Marks]) -> bool:
    """Whether shared images or marks link them all."""
    joined, waiting = (claims[0], claims[1:]) if claims else (Marks(), [])
    while linked := [c for c in waiting if c.images & joined.images or c.people & joined.people]:
        for claim in linked:
            joined |= claim
            waiting.remove(claim)
    return not waiting


def trace(marks: Marks, holdings: Sequence[Holding]) -> Trace:
    datasets = {holding: holding.index for holding in holdings if holding.index is not None}
    rows: dict[Holding, pa.Table] = {}
    before = None
    while marks != before:
        before = marks
        for holding, index in datasets.items():
            marks |= Marks.of(index.filter(marks.own_rows(index, holding.name)), holding.name)
            marks |= _made_from(rows, holding, index)
            if len(theirs := index.filter(marks.rows(index, holding.name))):
                rows[holding] = theirs
    affected = dict.fromkeys(rows, "holds them")
    for holding in holdings:
        manifest = holding.manifest
        if manifest and manifest.kind != "report" and marks.among(manifest.fitted_on):
            affected.setdefault(holding, "was fitted on them")
    return Trace(marks, rows, affected | _consequences(affected, holdings))


def _made_from(rows: dict[Holding, pa.Table], holding: Holding, index: pa.Table) -> Marks:
    """Rows that name nobody, but were made from theirs: an image drawn from their mask."""
    parents = {parent.digest for parent in holding.manifest.parents} if holding.manifest else ()
    ids = [
        name
        for source, theirs in rows.items()
        if source.manifest and source.manifest.digest in parents
        for name in theirs["id"].to_pylist()
    ]
    made = pc.and_(
        pc.is_in(index["parent"], pa.array(ids, pa.string())), index["subject"].is_null()
    )
    digests = index["image_sha256"].filter(made).to_pylist()
    return Marks(images=frozenset(digest[:FRAME_DIGITS] for digest in digests))


def _consequences(affected: dict[Holding, str], holdings: Sequence[Holding]) -> dict[Holding, str]:
    """Exports and reports of what holds them; and what their generators made, under any ids."""
    digests = {holding.manifest.digest for holding in affected if holding.manifest}
    fitted = {h.manifest.digest for h in affected if h.manifest and h.manifest.kind == "generator"}
    found = {}
    for holding in (holding for holding in holdings if holding not in affected):
        manifest, release = holding.manifest, holding.release
        if manifest and manifest.kind in ("export", "report"):
            if any(parent.digest in digests for parent in manifest.parents):
                found[holding] = "was made from what holds them"
        elif release and fitted & {output.digest for output in release.ancestors}:
            found[holding] = "was fitted on them"
    return found
