"""The folders of masks that a user names, inside the source or beside it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eyeset.errors import EyesetError, suggest
from eyeset.eye.regions import REGIONS
from eyeset.files.file import File, folded
from eyeset.files.listing import list_files, loose_file, tidy
from eyeset.layouts import labelmap
from eyeset.layouts.pairing import claim_mask, has_suffix
from eyeset.layouts.plan import MaskFile, Plan


class MaskFolder(NamedTuple):
    region: str | None
    path: Path

    @classmethod
    def parse(cls, text: str) -> "MaskFolder":
        region, equals, folder = text.partition("=")
        if not equals or "/" in region or Path(text).exists():
            return cls(None, Path(text).expanduser())
        if region.lower() not in REGIONS:
            raise EyesetError(f"`{region}` in --masks is not a region. {suggest(region, REGIONS)}")
        return cls(region.lower(), Path(folder).expanduser())

    def lies_within(self, source: Path) -> bool:
        """Whether the path is one from the top of the source, which may be an archive."""
        if self.path.exists() or self.path.is_absolute():
            return False
        return source.is_file() or (source / self.path).is_dir()

    def paths(self) -> list[Path]:
        """The folder, and the label map that CVAT puts beside its class masks."""
        beside = self.path.parent / labelmap.FILE_NAME
        from_cvat = labelmap.CLASS_MASKS.search(self.path.name) and beside.is_file()
        return [self.path, beside] if from_cvat else [self.path]


def claim_folders(
    plan: Plan, folders: Sequence[MaskFolder], source: Path, suffix: str
) -> list[MaskFile]:
    """Claim the masks in each folder."""
    masks: list[MaskFile] = []
    for number, folder in enumerate(folders, 1):
        found = list(_claim_folder(plan, folder, number, source, suffix))
        if not found:
            ending = f" whose names end in `{suffix}`" if suffix else ""
            raise EyesetError(f"{folder.path} has no masks{ending}.")
        masks += found
    return masks


def _claim_folder(
    plan: Plan, folder: MaskFolder, number: int, source: Path, suffix: str
) -> Iterator[MaskFile]:
    top = source.resolve()
    path = top / folder.path if folder.lies_within(source) else folder.path.resolve()
    if top.is_relative_to(path) and not suffix:
        raise EyesetError(f"{folder.path} holds the photographs too, so it needs --mask-suffix.")
    files: list[File]
    if inside := path.is_relative_to(top):
        prefix = "".join(f"{tidy(part)}/" for part in path.relative_to(top).parts)
        files = [f for f in plan.unclaimed.values() if folded(f.name).startswith(folded(prefix))]
        label_maps = labelmap.among(plan.unclaimed.values())
    else:  # named for its role, since the folder's own name would tie the dataset to one machine
        prefix = f"[{folder.region or 'label'} masks {number}]/"
        listing = list_files(folder.path, prefix)
        files = listing.files
        plan.rejections += listing.rejections
        label_maps = labelmap.among([*files, *map(loose_file, folder.paths()[1:])])
    labelmap.follow(plan, label_maps)
    for file in files:
        if has_suffix(file, suffix) and not labelmap.OBJECT_MASKS.search(file.folder):
            place = labelmap.CLASS_MASKS.sub("", file.folder[len(prefix) :])
            yield claim_mask(plan, file, folder.region, place, suffix)
        elif not inside and file not in label_maps:
            plan.reject(file, "is in a mask folder, and is not a mask by its name", fault=False)
