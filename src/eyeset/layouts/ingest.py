"""The ingest step: a folder or archive, as people really have it, to a dataset."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pyarrow as pa
from pydantic import BeforeValidator, Field

from eyeset.datasets.dataset import Content
from eyeset.datasets.index import Index
from eyeset.datasets.manifest import UNSTATED, Kind
from eyeset.datasets.people import People
from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError
from eyeset.eye.sample import Origin
from eyeset.files.masks.palette import Palette
from eyeset.layouts import account, identity, set_wide
from eyeset.layouts.dry_run import rehearse
from eyeset.layouts.mask_folders import MaskFolder
from eyeset.layouts.pattern import Pattern
from eyeset.layouts.plan import Entry, Plan
from eyeset.layouts.planning import Request, make_plan
from eyeset.layouts.reading import Reader
from eyeset.steps.kinds import DatasetStep
from eyeset.steps.splits import Splitting
from eyeset.steps.step import Input, Outcome
from eyeset.steps.storing import write_made

_SET_WIDE = ("regions", "bit_depth", "population", "group", "split")  # decided once all is read


class _Seen(NamedTuple):
    """What one row adds to the decisions that are taken over the whole set."""

    drawn: tuple[str, ...]
    open_ended: bool
    thumbnail: bytes  # empty where its person is known


def _as_texts(value: Any) -> Any:
    """One folder, a list of them, or a mapping from region to folder."""
    if isinstance(value, dict):
        return [f"{region}={folder}" for region, folder in value.items()]
    folders = [value] if isinstance(value, str | Path) else value or ()
    return (
        [str(f) if isinstance(f, Path) else f for f in folders]
        if isinstance(folders, list | tuple)
        else value
    )


def _as_palette(value: Any) -> Any:
    return ",".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else value


class Ingest(Splitting, DatasetStep):
    """Read a folder or zip archive of images, masks and metadata into a dataset."""

    use = "ingest"

    path: Annotated[Path, Input(None, "SRC")] = Field(description="The folder or zip archive.")
    layout: str | None = Field(
        None, description="The source's layout, such as mobius or coco. Recognised if left out."
    )
    masks: Annotated[tuple[str, ...], BeforeValidator(_as_texts), Input()] = Field(
        (), description="[REGION=]DIR: a folder of label maps, or of two-valued masks of a region."
    )
    mask_suffix: str | None = Field(
        None, description="What a mask's name adds to its image's, such as _mask."
    )
    pattern: str | None = Field(
        None, description="How the images are named, such as {subject}_{eye}_{n}.png."
    )
    palette: Annotated[str | None, BeforeValidator(_as_palette)] = Field(
        None, description="What mask values, colours or classes mean, such as 1=iris,2=pupil."
    )
    metadata: Annotated[Path | None, Input()] = Field(
        None, description="A CSV, TSV or xlsx table with a row for each image or subject."
    )
    licence: str | None = Field(None, description="The licence that the source came under.")
    origin: Origin | None = Field(None, description="What the images are; real unless stated.")
    population: str | None = Field(
        None, description="Whose the subject ids are. Sources of the same people share a name."
    )
    dry_run: bool = Field(False, description="Say what would be read, and write nothing.")

    def needs_out(self) -> bool:
        return not self.dry_run

    def inputs(self) -> list[tuple[str, Path, Kind | None]]:
        folders = [f for f in map(MaskFolder.parse, self.masks) if not f.lies_within(self.path)]
        others = [found for found in super().inputs() if found[0] != "masks"]
        return [*others, *(("masks", path, None) for folder in folders for path in folder.paths())]

    def run(self, out: Path | None = None) -> Outcome:
        return rehearse(self.plan()) if self.dry_run else super().run(out)

    def plan(self) -> Plan:
        plan = make_plan(
            Request(
                self.path,
                self.layout,
                [MaskFolder.parse(text) for text in self.masks],
                self.mask_suffix or "",
                Pattern(self.pattern) if self.pattern else None,
                Palette.parse(self.palette),
                self.metadata,
            )
        )
        masks = sum(len(entry.masks) for entry in plan.entries)
        account.check_mostly_kept(plan.rejections, len(plan.entries), masks)
        for entry in plan.entries:
            self._state_provenance(entry, plan)
        plan.entries = identity.by_subject(plan.entries)
        identity.name_entries(plan.entries)
        return plan

    def build(self, folder: Path) -> Outcome:
        plan = self.plan()
        thumbnails = bytearray()
        labelled: set[str] = set()
        open_ended: list[bool] = []

        reader = Reader(plan)

        def make(entry: Entry) -> Iterator[object]:
            reading = reader.read(entry)
            yield from reading.rejections
            if sample := reading.sample:
                yield sample
                nobody = sample.subject is None and sample.group is None
                widens = reading.drawn is not None and "regions" not in entry.facts
                yield _Seen(reading.drawn or (), widens, reading.thumbnail.tobytes() * nobody)

        def note(seen: _Seen) -> None:
            labelled.update(seen.drawn)
            open_ended.append(seen.open_ended)
            thumbnails.extend(seen.thumbnail)

        stored, unread = write_made(folder, make, plan.entries, self.use, note)
        rejections = [*plan.rejections, *unread]
        account.check_read(plan, unread, len(stored))
        masked = plan.has_masks()
        unsplit = (
            plan.exported and "split" in plan.declared and "split" not in plan.entries[0].facts
        )
        plan.entries.clear()  # they are most of the memory in use

        table = stored.select([*_SET_WIDE, "subject", "image_sha256"])
        table = set_wide.with_depth(set_wide.with_regions(table, labelled, open_ended), plan)
        table = identity.with_groups(identity.with_population(table), thumbnails)
        table = table if unsplit else identity.with_splits(table, self)
        plan.notes += identity.leaks(table)
        empty = sorted(plan.declared - {*stored.column_names})
        index = stored.with_columns(
            **{name: table[name] for name in _SET_WIDE},
            **dict.fromkeys(empty, pa.nulls(len(stored), pa.string())),
        )
        return self._outcome(folder, index, rejections, plan, masked)

    def _state_provenance(self, entry: Entry, plan: Plan) -> None:
        facts = entry.facts
        if self.origin and facts.get("origin", self.origin) != self.origin:
            raise EyesetError(
                f"The table says that {entry.photo.name} is {facts['origin']}, "
                f"so it cannot be ingested as {self.origin}. Leave out --origin."
            )
        unreal_export = plan.exported is not None and not plan.exported.real
        facts.setdefault("origin", self.origin or ("rendered" if unreal_export else "real"))
        if self.population:
            facts["population"] = self.population
        elif facts["origin"] == "rendered" and "population" not in plan.declared:
            facts.pop("population", None)  # named like a published set, but none of its people

    def _outcome(
        self, folder: Path, index: Index, rejections: list[Rejection], plan: Plan, masked: bool
    ) -> Outcome:
        exported, declared = plan.exported, {*plan.declared}
        origins = {*index["origin"].unique().to_pylist()}
        content: Content = exported.details.get("content", "eyes") if exported else "eyes"
        if exported:  # its table has every standard column, known or not
            declared &= {*exported.details.get("declared", ())}
        outcome = self.finish(folder, index, rejections, content, declared)
        lines = [outcome.text, account.labels_in_words(outcome.counts["regions"]) * masked]
        lines += [*plan.notes, account.rejected_in_words(rejections)]
        licences = {*filter(None, [self.licence]), *(exported.licence if exported else ())}
        return replace(
            outcome,
            text="\n".join(filter(None, lines)),
            licence=tuple(licences - {UNSTATED} if self.licence else licences or {UNSTATED}),
            real="real" in origins or (exported.real if exported else origins != {"rendered"}),
            fitted_on=exported.fitted_on if exported else People(),
        )
