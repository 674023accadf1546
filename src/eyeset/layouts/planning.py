"""From a source and the user's options to a plan for every one of its files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eyeset.datasets import manifest
from eyeset.errors import EyesetError
from eyeset.files.file import MASK_SUFFIXES, essential
from eyeset.files.limits import UnusableError
from eyeset.files.listing import list_files
from eyeset.files.masks.palette import STANDARD, Palette
from eyeset.layouts import pairing
from eyeset.layouts.layout import Layout, NamedLayout, layouts
from eyeset.layouts.mask_folders import MaskFolder, claim_folders
from eyeset.layouts.pattern import Pattern
from eyeset.layouts.plan import Entry, MaskFile, Plan
from eyeset.layouts.recognition import recognise
from eyeset.layouts.spellings import split_of
from eyeset.layouts.tables.metadata import add_tables

_UNREAD_PICTURES = (".heic", ".heif", ".avif", ".dng", ".cr2", ".nef", ".dcm", ".gif", ".npy")


@dataclass(frozen=True)
class Request:
    path: Path
    layout: str | None
    masks: Sequence[MaskFolder]
    mask_suffix: str
    pattern: Pattern | None
    palette: Palette
    metadata: Path | None


def make_plan(request: Request) -> Plan:
    listing = list_files(request.path)
    plan = Plan({file.name: file for file in listing.files}, listing.rejections, request.palette)
    plan.exported = _export_manifest(plan, request.path)
    if plan.exported and not plan.palette.values:  # nothing about its masks has to be guessed
        plan.palette = Palette(STANDARD)
    layout, naming = recognise(plan, request.layout, bool(request.pattern), bool(request.masks))
    plan.layout, plan.infrared = layout.name, layout.infrared
    layout.set_aside(plan)
    masks = _claim_masks(plan, layout, request)
    _claim_photos(plan, request.pattern, naming)
    pairing.pair(plan, masks)
    if not masks and any(request.path.parent.glob("[Mm]asks")) and request.path.is_dir():
        plan.notes.append("There is a masks folder beside this one: name it with --masks.")
    if naming and not plan.exported:
        plan.notes += naming.cautions()
    for annotator in (layout, *(other for other in layouts().values() if other.companion)):
        annotator.annotate(plan)
    if plan.entries:
        add_tables(plan, request.metadata)
    for file in list(plan.unclaimed.values()):
        if file.suffix in _UNREAD_PICTURES:
            plan.reject(file, f"is a {file.suffix} file: save photographs as PNG, JPEG or TIFF")
        else:
            plan.reject(file, "is not an image", fault=False)
    return plan


def _export_manifest(plan: Plan, path: Path) -> manifest.Manifest | None:
    if (file := plan.unclaimed.get(manifest.FILE_NAME)) is None:
        return None
    try:
        with essential(file):
            found = manifest.Manifest.parse(file.read(), path)
    except manifest.ForeignError:
        return None
    if found.kind != "export":
        raise EyesetError(f"{path} is already an eyeset {found.kind}, not a source of images.")
    plan.claim(file)
    return found


def _claim_masks(plan: Plan, layout: Layout, request: Request) -> list[MaskFile]:
    suffix = request.mask_suffix
    if request.masks:
        return claim_folders(plan, request.masks, request.path, suffix)
    masks = layout.masks(plan, suffix)
    if suffix:
        beside = [file for file in plan.having(*MASK_SUFFIXES) if pairing.has_suffix(file, suffix)]
        masks += [pairing.claim_mask(plan, file, None, file.folder, suffix) for file in beside]
        if not masks:
            raise EyesetError(f"No file in {request.path} has a name that ends in `{suffix}`.")
    elif not request.layout and not plan.exported:
        pairing.refuse_unnamed_suffix(plan)
    return masks


def _claim_photos(plan: Plan, pattern: Pattern | None, naming: NamedLayout | None) -> None:
    pictures = plan.pictures()
    homes = pairing.homes_of_images(pictures)
    identify = pattern.facts if pattern else naming.identify if naming else lambda file: {}
    for file in pictures:
        beside = "" in homes or any(file.name.startswith(f"{home}/") for home in homes)
        if beside and not pairing.IMAGE_FOLDER.search(file.folder):
            plan.reject(file, "lies outside the images folder", fault=False)
            continue
        if not pattern and {"mask", "masks"} & {*file.folder.lower().split("/")}:
            plan.reject(file, "is in a folder of masks that --masks does not name", fault=False)
            continue
        try:
            facts = identify(file)
        except UnusableError as error:
            other_kind = pattern is not None and pattern.suffix not in ("", file.suffix)
            plan.reject(file, str(error), fault=not other_kind)
            continue
        if split := split_of(file.folder):
            facts.setdefault("split", split)
        plan.entries.append(Entry(plan.claim(file), facts))
