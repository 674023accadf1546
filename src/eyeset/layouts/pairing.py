"""Which files are masks, and which photograph each belongs to."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from eyeset.errors import EyesetError, counted, some
from eyeset.eye.regions import REGIONS
from eyeset.files.file import MASK_SUFFIXES, File, folded
from eyeset.layouts.plan import Entry, MaskFile, Plan

IMAGE_FOLDER = re.compile(r"(?:^|/)(?:images?|imgs?|photos|jpegimages)(?=/|$)", re.I)
MASK_FOLDER = re.compile(r"(?:^|/)(?:masks?|labels?|annotations?|gt|ground.?truth)(?=/|$)", re.I)
_SUFFIX = re.compile(r"(m|[-_. ](masks?|m|gt|seg|labels?|sclera|iris|pupil))$", re.I)


def homes_of_images(files: Iterable[File]) -> set[str]:
    """The folders that have an `images` folder in them."""
    found = (IMAGE_FOLDER.search(folder) for folder in {file.folder for file in files})
    return {match.string[: match.start()] for match in found if match}


def masks_by_convention(plan: Plan) -> Iterator[tuple[File, str | None, str]]:
    """The files, with region and place, of a `masks` folder at the top or beside `images`."""
    homes = {"", *homes_of_images(plan.pictures())}
    for file in plan.having(*MASK_SUFFIXES):
        for match in MASK_FOLDER.finditer(file.folder):
            if (home := file.folder[: match.start()]) in homes:
                below = file.folder[match.end() :].strip("/")
                first, _, rest = below.partition("/")
                named = first.lower() in REGIONS  # masks/iris, masks/pupil
                yield file, first.lower() if named else None, f"{home}/{rest if named else below}"
                break


def claim_mask(plan: Plan, file: File, region: str | None, place: str, suffix: str) -> MaskFile:
    return MaskFile(
        plan.claim(file), region, file.stem[: len(file.stem) - len(suffix)], sys.intern(place)
    )


def has_suffix(file: File, suffix: str) -> bool:
    return file.suffix in MASK_SUFFIXES and folded(file.stem).endswith(folded(suffix))


def pair(plan: Plan, masks: list[MaskFile]) -> None:
    """Give each mask to its photograph. Where that is in doubt, no photograph gets it."""
    by_stem, by_place = defaultdict(list), defaultdict(list)
    for entry in plan.entries:
        by_stem[folded(entry.photo.stem)].append(entry)
        by_place[folded(entry.photo.stem), _place(entry)].append(entry)
    claims = defaultdict[tuple[Entry, str | None], list[tuple[bool, MaskFile]]](list)
    for mask in masks:
        stem, place = folded(mask.stem), _parts(mask.place)
        exact = by_place.get((stem, place), [])
        owners = exact or [e for e in by_stem.get(stem, []) if _nested(_place(e), place)]
        owners = [entry for entry in owners if entry.photo.stem == mask.stem] or owners
        if not owners and mask.stem.lower().endswith(MASK_SUFFIXES):  # a.jpg.png
            named = by_stem.get(stem.rpartition(".")[0], [])
            owners = [
                e for e in named if folded(e.photo.base) == stem and _nested(_place(e), place)
            ]
        if len(owners) == 1:
            claims[owners[0], mask.region].append((bool(exact), mask))
        elif owners:
            plan.reject(mask.file, f"could be the mask of {some(e.photo.name for e in owners)}")
        else:
            plan.reject(mask.file, "is a mask with no image")
    for (entry, _), rivals in claims.items():
        best = [mask for exact, mask in rivals if exact] or [mask for _, mask in rivals]
        entry.masks += tuple(best) if len(best) == 1 else ()
        for _, mask in rivals:
            if mask not in entry.masks:
                plan.reject(mask.file, f"is one of {len(rivals)} masks for {entry.photo.name}")
    if masks and plan.entries and not claims:
        raise EyesetError(_unpaired(masks, by_stem, plan))


def refuse_unnamed_suffix(plan: Plan) -> None:
    """Stop where masks lie among the photographs, as `a.png` and `a_mask.png`."""
    pictures = plan.pictures()
    names = {(file.folder, file.stem) for file in pictures}
    endings = ((file, _SUFFIX.search(file.stem)) for file in pictures)
    suffixes = Counter(m[0] for f, m in endings if m and (f.folder, f.stem[: m.start()]) in names)
    for suffix, count in suffixes.most_common(1):
        if count > len(pictures) / 10:
            raise EyesetError(
                f"{counted(count, 'file')} named as a photograph plus `{suffix}` may be masks. "
                f"If so, add --mask-suffix={suffix}; if they are photographs, --layout folder."
            )


def _unpaired(masks: list[MaskFile], stems: Iterable[str], plan: Plan) -> str:
    mask, reason, _ = plan.rejections[-len(masks)]
    first = folded(masks[0].stem)
    advice = f"A mask takes the name of its image, such as {plan.entries[0].photo.name}"
    longest = max((stem for stem in stems if first.startswith(stem)), key=len, default=first)
    if longest != first:
        advice = f"Add --mask-suffix={masks[0].file.stem[len(longest) :]}"
    return f"No mask has an image of its own: {mask} {reason}. {advice}."


@lru_cache(1024)
def _parts(folder: str) -> tuple[str, ...]:
    return tuple(filter(None, folded(IMAGE_FOLDER.sub("", folder, 1)).split("/")))


def _place(entry: Entry) -> tuple[str, ...]:
    return _parts(entry.photo.folder)


def _nested(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether one path is the other with some folders left out."""
    shorter, longer = sorted((one, other), key=len)
    remaining = iter(longer)
    return all(part in remaining for part in shorter)
