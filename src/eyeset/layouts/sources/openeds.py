"""OpenEDS: `<split>/images` and `<split>/labels`, with JSON files that list each user's images."""

import re

from eyeset.errors import counted
from eyeset.files.file import File, essential
from eyeset.files.limits import UnusableError
from eyeset.layouts.annotations import read_json, well_formed
from eyeset.layouts.finder import Finder
from eyeset.layouts.layout import Layout
from eyeset.layouts.plan import Plan
from eyeset.layouts.spellings import split_of

_MAPPING = re.compile(r"OpenEDS_(.*)_userID_mapping_to_images", re.I)
_IMAGES = "semantic_segmenation_images"  # spelt so


class OpenEds(Layout):
    name = "openeds"
    extends_folder = True

    def share(self, plan: Plan) -> float:
        return any(_mappings(plan))

    def annotate(self, plan: Plan) -> None:
        for file, part in _mappings(plan):
            # Each split may number its images afresh.
            split = split_of(part)
            finder = Finder(e for e in plan.entries if split in (None, e.facts.get("split", split)))
            with essential(plan.claim(file)), well_formed("is not a list of users"):
                for user in read_json(file):
                    for name in user.get(_IMAGES, ()):
                        _assign(finder, name, str(user["id"]))
        if nobody := sum("subject" not in entry.facts for entry in plan.entries):
            plan.notes.append(f"No user is listed for {counted(nobody, 'image')}.")


def _mappings(plan: Plan) -> list[tuple[File, str]]:
    return [(file, m[1]) for file in plan.having(".json") if (m := _MAPPING.fullmatch(file.stem))]


def _assign(finder: Finder, image: str, user: str) -> None:
    for entry in finder.find(image):
        if (earlier := entry.facts.setdefault("subject", user)) != user:
            raise UnusableError(f"gives {entry.photo.name} to both {earlier} and {user}")
        entry.facts["population"] = OpenEds.name
