"""IIT Delhi: `<id>/<n>_<eye>.bmp`, and a folder of strips."""

import re

from eyeset.layouts.layout import NamedLayout
from eyeset.layouts.plan import Facts, Plan


class Iitd(NamedLayout):
    name = "iitd"
    naming = r"(?P<subject>\d{3})/(?P<n>\d\d)_(?P<eye>[LR])"
    not_photos = re.compile(r"(^|/)Normalized_Images/", re.I)
    infrared = True

    def set_aside(self, plan: Plan) -> None:
        for file in plan.pictures():
            if self.not_photos.search(file.name):
                plan.reject(file, "is an unrolled iris, not an eye", fault=False)

    def facts(self, parts: dict[str, str]) -> Facts:
        number = parts.pop("n")
        return parts | {"id": f"{parts['subject']}_{number}_{parts['eye']}"}
