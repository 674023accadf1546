"""SBVPI: `<id>/<id><eye>_<gaze>_<n>.jpg`, with a white mask of each region beside it."""

import re

from eyeset.eye.regions import REGIONS
from eyeset.layouts.layout import NamedLayout
from eyeset.layouts.pairing import claim_mask
from eyeset.layouts.plan import MaskFile, Plan

_PARTS = "|".join((*REGIONS, "periocular", "canthus", "eyelashes", "vessels"))


class Sbvpi(NamedLayout):
    name = "sbvpi"
    naming = r"(?P<subject>\d+)(?P<eye>[LR])_(?P<gaze>[lrsu])_\d+"
    not_photos = re.compile(rf"_({_PARTS})\.\w+$", re.I)

    def masks(self, plan: Plan, suffix: str) -> list[MaskFile]:
        masks = []
        for file in plan.pictures():
            if not (match := self.not_photos.search(file.name)):
                continue
            if (part := match[1].lower()) in REGIONS:
                masks.append(claim_mask(plan, file, part, file.folder, f"_{part}"))
            else:
                plan.reject(file, f"is a mask of the {part}, which is not a region", fault=False)
        return masks
