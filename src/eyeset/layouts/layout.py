"""A layout: one convention for naming and arranging a source's files."""

import re
from functools import cache
from typing import ClassVar

from eyeset.files.file import File
from eyeset.files.limits import UnusableError
from eyeset.layouts import sources
from eyeset.layouts.discovery import subclasses_in
from eyeset.layouts.pairing import MASK_FOLDER, claim_mask, masks_by_convention
from eyeset.layouts.plan import Facts, MaskFile, Plan
from eyeset.steps.seeding import stable_hash


class Layout:
    """Subclass it in a new file under `sources/`, and it is found."""

    name: ClassVar[str]
    infrared: ClassVar[bool] = False  # its photographs are grey, even where stored as RGB
    extends_folder: ClassVar[bool] = False  # reads `masks/` beside `images/` too
    companion: ClassVar[bool] = False  # adds to any other layout, and never stands alone

    def share(self, plan: Plan) -> float:
        """How much of the source follows this layout, from 0 to 1."""
        return 0

    def set_aside(self, plan: Plan) -> None:
        """Claim or reject the pictures that are neither photographs nor masks."""

    def masks(self, plan: Plan, suffix: str) -> list[MaskFile]:
        """Claim the mask files."""
        found = list(masks_by_convention(plan))
        if not self.extends_folder:
            for file, *_ in found:
                plan.reject(file, f"is a mask that the {self.name} layout does not use", False)
            return []
        return [
            claim_mask(plan, *mask, suffix if mask[0].stem.endswith(suffix) else "")
            for mask in found
        ]

    def annotate(self, plan: Plan) -> None:
        """Add what the layout's other files say to the plan's entries."""


class NamedLayout(Layout):
    """A published set, whose file names say who and what they show."""

    naming: ClassVar[str]  # the end of a photograph's path, less its extension
    not_photos: ClassVar[re.Pattern[str]] = MASK_FOLDER  # found in the paths of other pictures
    subjects_are_eyes: ClassVar[bool] = False  # so one person may be two subjects
    caution: ClassVar[str] = ""

    extends_folder = True

    def __init__(self) -> None:
        self._naming = re.compile(rf"(?:^|/){self.naming}\.\w+$", re.I)

    def share(self, plan: Plan) -> float:
        pictures = [file for file in plan.pictures() if not self.not_photos.search(file.name)]
        return sum(self.match(file) is not None for file in pictures) / max(len(pictures), 1)

    def match(self, file: File) -> re.Match[str] | None:
        return self._naming.search(file.name)

    def identify(self, file: File) -> Facts:
        if (match := self.match(file)) is None:
            raise UnusableError(f"is not named as in the {self.name} layout")
        parts = match.groupdict()
        side = {"eye": parts["eye"][0].upper()} if "eye" in parts else {}
        facts = {"population": self.name} | self.facts(parts | side)
        if self.subjects_are_eyes:  # a group marks rows whose person is not known
            facts["group"] = f"{stable_hash(self.name, facts['subject']):016x}"
        return facts

    def cautions(self) -> list[str]:
        eyes = "A subject of this set is an eye, so one person may be in two splits."
        return [*filter(None, (eyes * self.subjects_are_eyes, self.caution))]

    def facts(self, parts: dict[str, str]) -> Facts:
        """The columns that the named groups of `naming` stand for."""
        return parts


@cache
def layouts() -> dict[str, Layout]:
    return {kind.name: kind() for kind in subclasses_in(sources, Layout)}
