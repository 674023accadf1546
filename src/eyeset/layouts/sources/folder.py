"""Any folder of photographs, with `masks/` beside `images/` if it has masks."""

from eyeset.layouts.layout import Layout
from eyeset.layouts.pairing import masks_by_convention
from eyeset.layouts.plan import Plan


class Folder(Layout):
    name = "folder"
    extends_folder = True

    def share(self, plan: Plan) -> float:
        """With no masks it is only the last resort, and competes with no other layout."""
        return any(masks_by_convention(plan))
